#pragma once

#include <filesystem>
#include <string_view>

namespace pendula::driver {

/// Creates the folder, writes under a temporary name, and renames: the file is whole or absent.
void write_text_file(const std::filesystem::path& path, std::string_view text);

/// Throws InputError, naming `--force`, if the file exists and holds anything but `text`.
void check_no_loss(const std::filesystem::path& path, std::string_view text);

}  // namespace pendula::driver
