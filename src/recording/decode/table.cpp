#include "recording/decode/table.hpp"

#include <algorithm>
#include <fstream>

#include "recording/decode/formats.hpp"
#include "recording/text.hpp"
#include "support/refusal.hpp"

namespace pendula::recording {
namespace {

namespace fs = std::filesystem;

std::string load_bytes(const fs::path& path, const Choices& choices,
                       std::size_t most = limits::file_bytes) {
  std::error_code error;
  if (!fs::exists(path, error)) choices.refuse("there is no such file");
  if (!fs::is_regular_file(path, error)) choices.refuse("this is not a regular file");
  const std::uintmax_t size = fs::file_size(path, error);
  if (!error && size >= limits::file_bytes) {
    choices.refuse("the file has {} bytes, and the limit is {} GiB", size,
                   limits::file_bytes >> 30);
  }
  std::string bytes(error ? 0 : std::min<std::uintmax_t>(size, most), '\0');
  std::ifstream stream(path, std::ios::binary);
  if (error || !stream.read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    choices.refuse("the file cannot be read");
  }
  return bytes;
}

/// Version 4 has no signature, but begins with a small binary number.
bool is_mat_file(const fs::path& path, std::string_view start) {
  if (start.starts_with("MATLAB ") && (start.ends_with("IM") || start.ends_with("MI"))) return true;
  return lower(path.extension().string()) == ".mat" &&
         start.substr(0, 4).find('\0') != std::string_view::npos;
}

}  // namespace

Table load_table(const fs::path& path, Choices& choices) {
  constexpr std::size_t largest_user_block = 1 << 16;  // which may precede HDF5's signature
  const std::string block = load_bytes(path, choices, largest_user_block + 8),
                    start = block.substr(0, 128);
  if (start.starts_with("CDF\1") || start.starts_with("CDF\2"))
    choices.refuse("this is a netCDF-3 file: convert it with `nccopy -k nc4`, or save it as CSV");
  if (start.starts_with("\xD0\xCF\x11\xE0")) {
    choices.refuse("this is an old or encrypted Excel file: save it as xlsx or CSV");
  }
  Table table;
  if (is_mat_file(path, start)) {
    table = load_mat(path, choices);
  } else if (block.find("\x89HDF\r\n\x1A\n") % 512 == 0) {
    table = load_hdf5(path, choices);
  } else if (start.starts_with("PK\x03\x04")) {
    table = load_archive(path, choices);
  } else if (start.starts_with("\x93NUMPY")) {
    parse_npy(load_bytes(path, choices), "", table, choices);
  } else {
    table = parse_delimited(load_bytes(path, choices), choices);
  }
  // The tracker states its error beside the file, whose other readers expect no comments.
  std::ifstream meta(path.string() + ".meta");
  for (std::string line; std::getline(meta, line);) take_scale_sigma(line, choices);
  if (table.empty()) choices.refuse("the file holds no vector or matrix of real numbers");
  return table;
}

Table load_table(const Source& source, Choices& choices) {
  if (!source.arrays) return load_table(source.files.front(), choices);
  if (source.arrays->empty()) choices.refuse("there are no columns");
  const auto& [first_name, first] = source.arrays->front();
  Table table;
  for (const auto& [name, values] : *source.arrays) {
    if (values.empty()) choices.refuse("{} is empty", quote(name));
    if (values.size() != first.size()) {
      choices.refuse("{} has {}, but {} has {}", quote(first_name), counted(first.size(), "value"),
                     quote(name), values.size());
    }
    const std::array shape{values.size()};
    checked_size(shape, name, table, choices);
    table.push_back(std::move(to_columns(values, shape, Order::by_rows).front()));
    table.back().name = name;
    table.back().heading = parse_heading(name);
  }
  return table;
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) refuse("{}: {}", folder.string(), error.message());
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : entries) {
    const std::string stem = lower(entry.path().stem().string());
    const bool hidden = stem.starts_with('.') || stem.starts_with("~$");
    const bool known =
        among(lower(entry.path().extension().string()),
              ".csv .tsv .txt .dat .log .asc .lvm .mat .npy .npz .h5 .hdf5 .xlsx .xls");
    if (known && !hidden && !among(stem, "readme license licence") && !entry.is_directory(error)) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace pendula::recording
