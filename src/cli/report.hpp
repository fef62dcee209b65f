#pragma once

#include <string>
#include <vector>

namespace pendula::cli {

/// Where the page's path goes: standard output may be taken by a summary.
enum class Page { printed, told };

/// Runs the Python package on these arguments, and returns the exit status.
int draw_report(const std::vector<std::string>& arguments, Page page);

}  // namespace pendula::cli
