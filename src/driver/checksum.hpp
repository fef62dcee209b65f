// SHA-256, so that `sha256sum` can tell whether a file is the one that a result was made from.
#pragma once

#include <filesystem>
#include <string>

namespace pendula::driver {

/// In hexadecimal.
std::string sha256(std::string bytes);

/// Of a file's content; of a folder, that of its files' names and checksums.
std::string sha256_of_path(const std::filesystem::path& path);

}  // namespace pendula::driver
