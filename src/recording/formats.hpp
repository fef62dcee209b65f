// A reader for each format. Those of bytes in memory are the parsers that the fuzzers drive.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "recording/table.hpp"

namespace pendula::recording {

Table parse_delimited(std::string bytes, Choices& choices);

}  // namespace pendula::recording
