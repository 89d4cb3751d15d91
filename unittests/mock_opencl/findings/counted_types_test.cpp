// The lifetime and handle rules, on each type that OpenCL counts.

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::counted_types_test {

class EveryCountedType : public MachineTest, public testing::WithParamInterface<const char*> {
 protected:
  const CountedType& type = counted_type(GetParam());
  const std::string role = type.role;
};

INSTANTIATE_TEST_SUITE_P(, EveryCountedType,
                         testing::Values("cl_device_id", "cl_context", "cl_command_queue", "cl_mem",
                                         "cl_sampler", "cl_program", "cl_kernel", "cl_event"),
                         [](const auto& info) { return info.param; });

TEST_P(EveryCountedType, BalancedUseRaisesNothing) {
  void* object = type.create(*this);
  EXPECT_EQ(type.retain(object), CL_SUCCESS);
  EXPECT_EQ(type.release(object), CL_SUCCESS);
  EXPECT_EQ(type.query(object), CL_SUCCESS);
  EXPECT_THAT(object, IsLive());
  EXPECT_EQ(type.release(object), CL_SUCCESS);
  EXPECT_THAT(object, IsReleased());
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_P(EveryCountedType, LeakShowsWhereItWasCreated) {
  take_leaks();
  void* object = type.create(*this);
  const std::string created = traced("created at");

  // A kernel's program is still held as well.
  const Finding leak = take_leaks().at(0);
  EXPECT_EQ(leak.severity, "error");
  EXPECT_EQ(leak.message, name_of(object) + " was never released");
  EXPECT_EQ(story_of(leak), Lines{created});
  type.release(object);
}

TEST_P(EveryCountedType, LeakShowsTheRetainsAndReleases) {
  take_leaks();
  void* object = type.create(*this);
  Lines story{traced("created at")};
  for (int i = 0; i < 3; ++i) type.retain(object);
  story.push_back(traced("retained 3 times at"));
  type.release(object);
  story.push_back(traced("released at"));

  const Finding leak = take_leaks().at(0);
  EXPECT_EQ(leak.message, name_of(object) + " still has 3 references");
  EXPECT_EQ(story_of(leak), story);
  for (int i = 0; i < 3; ++i) type.release(object);
}

TEST_P(EveryCountedType, DoubleRelease) {
  void* object = type.create(*this);
  const std::string created = traced("created at");
  const std::string name = name_of(object);
  type.release(object);
  const std::string released = traced("released at");

  EXPECT_EQ(type.release(object), type.invalid);
  const Finding finding = take_only("double-release");
  EXPECT_EQ(finding.severity, "error");
  EXPECT_EQ(finding.message, role + " is " + name + ", which was already released");
  EXPECT_EQ(story_of(finding), (Lines{traced("released again at"), released, created}));
}

TEST_P(EveryCountedType, UseAfterRelease) {
  void* object = type.create(*this);
  const std::string created = traced("created at");
  const std::string name = name_of(object);
  type.release(object);
  const std::string released = traced("released at");
  const std::string message = role + " is " + name + ", which was released";

  for (const auto use : {type.query, type.retain}) {
    EXPECT_EQ(use(object), type.invalid);
    const Finding finding = take_only("use-after-release");
    EXPECT_EQ(finding.severity, "error");
    EXPECT_EQ(finding.message, message);
    EXPECT_EQ(story_of(finding), (Lines{traced("used at"), released, created}));
  }
  EXPECT_THAT(object, IsReleased());
}

TEST_P(EveryCountedType, GarbageIsAnInvalidHandle) {
  void* inside_a_handle = reinterpret_cast<char*>(context) + 8;
  for (void* garbage :
       {reinterpret_cast<void*>(0xbad), static_cast<void*>(this), inside_a_handle}) {
    for (const auto use : {type.query, type.retain, type.release}) {
      EXPECT_EQ(use(garbage), type.invalid);
      const Finding finding = take_only("invalid-handle");
      EXPECT_EQ(finding.severity, "error");
      EXPECT_THAT(finding.message, HasSubstr(std::string("which was never a ") + type.kind));
      EXPECT_EQ(story_of(finding), Lines{traced("called at")});
    }
  }
}

TEST_P(EveryCountedType, AnotherKindIsAnInvalidHandle) {
  for (const CountedType& other : counted_types()) {
    if (&other == &type) continue;
    void* object = other.create(*this);
    const std::string created = traced("created at");

    EXPECT_EQ(type.release(object), type.invalid);
    const Finding finding = take_only("invalid-handle");
    EXPECT_EQ(finding.message, role + " is " + name_of(object) + ", not a " + type.kind);
    EXPECT_EQ(story_of(finding), (Lines{traced("used at"), created}));
    EXPECT_EQ(other.release(object), CL_SUCCESS);
  }
}

TEST_P(EveryCountedType, NullIsOnlyAnInvalidCall) {
  EXPECT_EQ(type.release(nullptr), type.invalid);
  const Finding finding = take_only("invalid-call");
  EXPECT_EQ(finding.severity, "warning");
  EXPECT_THAT(finding.message, HasSubstr(role + " is null"));
  EXPECT_EQ(story_of(finding), Lines{traced("called at")});
}

}  // namespace gpumock::tests::counted_types_test
