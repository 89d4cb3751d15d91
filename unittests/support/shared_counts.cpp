// The linker keeps the first copy of an inline function. If that of shared_ptr's release came from
// a test, which is not instrumented, ThreadSanitizer would not see that it orders a deletion.
#include <memory>

void instantiate_shared_counts(std::shared_ptr<int>& pointer) { pointer.reset(); }
