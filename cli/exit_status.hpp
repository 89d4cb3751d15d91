#pragma once

namespace gpumock::cli {

inline constexpr int failed_status = 1;  // doctor found a problem, or profile recorded nothing
inline constexpr int usage_status = 2;
inline constexpr int findings_status = 86;
// As shells report them.
inline constexpr int not_executable_status = 126;
inline constexpr int not_found_status = 127;
inline constexpr int signal_status_base = 128;

}  // namespace gpumock::cli
