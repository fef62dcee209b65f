// NumPy's .npy: a signature, a version, the length of a header that is a Python dict, and the data.
#include <algorithm>
#include <bit>
#include <cstdint>

#include "recording/decode/formats.hpp"
#include "recording/text.hpp"

namespace pendula::recording {
namespace {

std::uint64_t unsigned_of(std::string_view bytes, bool big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    bits = bits << 8 | static_cast<unsigned char>(bytes[big_endian ? k : bytes.size() - 1 - k]);
  }
  return bits;
}

/// One member of a record, or the whole element.
struct NpyField {
  std::string name;
  bool big_endian = false;
  char kind = 'f';
  std::size_t size = 0;
  Unit unit;  ///< of a datetime64 or a timedelta64

  bool is_number() const {
    return kind == 'f' ? size == 4 || size == 8
                       : (kind == 'i' || kind == 'u') && std::has_single_bit(size) && size <= 8;
  }

  double decode(std::string_view bytes) const {
    const std::uint64_t bits = unsigned_of(bytes.substr(0, size), big_endian);
    if (kind == 'u') return static_cast<double>(bits);
    constexpr std::uint64_t not_a_time = std::uint64_t{1} << 63;
    if (unit.dimension == Dimension::time && bits == not_a_time) return no_value;
    const std::size_t spare = 64 - 8 * size;
    if (kind == 'i') return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
    return size == 8 ? std::bit_cast<double>(bits)
                     : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
};

/// Such as {'descr': '<f8', 'fortran_order': False, 'shape': (400, 2)}. A record's 'descr' is a
/// list such as [('t', '<f8'), ('angle', '<f4')].
struct NpyHeader {
  std::vector<std::size_t> shape;
  Order order = Order::by_rows;
  std::vector<NpyField> fields;
};

NpyHeader parse_header(std::string_view text, const Choices& choices) {
  const auto require = [&](bool sound) {
    if (!sound)
      choices.refuse("the NumPy header {} is damaged, or describes nested records", quote(text));
  };
  const auto whole = [&](std::string digits) {
    if (digits.ends_with('L')) digits.pop_back();  // as Python 2 wrote
    require(!digits.empty() && digits.size() < 16 && std::ranges::all_of(digits, is_digit));
    return static_cast<std::size_t>(*to_number(digits));
  };
  // Every other piece is a string. The empty ones at the end stop a reading that overruns.
  std::vector<std::string> pieces = split(text, '\'');
  for (std::size_t k = 0; k < pieces.size(); k += 2) std::erase(pieces[k], ' ');
  pieces.resize(pieces.size() + 5);
  const auto after = [&](const char* key) {
    const auto found = std::find(pieces.rbegin(), pieces.rend(), key);
    require(found != pieces.rend());
    return found.base();
  };
  NpyHeader header{.order = after("fortran_order")->starts_with(":True") ? Order::by_columns
                                                                         : Order::by_rows};
  const std::string& tuple = *after("shape");
  require(tuple.starts_with(":("));
  for (const std::string& item : split(tuple.substr(2, tuple.find(')') - 2), ',')) {
    if (!item.empty()) header.shape.push_back(whole(item));
  }
  const auto add_field = [&](const std::string& name, const std::string& type) {
    require(type.size() >= 3);
    if (type.substr(1) == "f2")
      choices.refuse("the array is of float16, which has too few digits: save it as float32");
    const std::size_t bracket = std::min(type.find('['), type.size());
    const std::size_t size = whole(type.substr(2, bracket - 2));
    const Unit unit = parse_unit(type.substr(bracket));
    const char kind = unit.dimension == Dimension::time ? 'i' : type[1];
    header.fields.push_back(
        {to_utf8(name), type[0] == '>', kind, kind == 'U' ? 4 * size : size, unit});
  };
  auto at = after("descr");
  if (!is_tabular(header.shape)) return header;
  if (*at == ":") add_field("", at[1]);
  for (; (*at == ":[(" || *at == "),(") && at[2] == ","; at += 4) add_field(at[1], at[3]);
  require(*at == ":" || at->starts_with(")]") || at->starts_with("),]"));
  return header;
}

}  // namespace

void parse_npy(std::string_view bytes, const std::string& name, Table& table,
               const Choices& choices) {
  if (bytes.size() < 12 || !bytes.starts_with("\x93NUMPY"))
    choices.refuse("the NumPy file is cut short or damaged");
  const std::size_t start = bytes[6] == 1 ? 10 : 12;
  const std::size_t length = unsigned_of(bytes.substr(8, start - 8), false);
  if (length > std::min<std::size_t>(bytes.size() - start, 1 << 16))
    choices.refuse("the NumPy header is cut short or damaged");
  const std::string_view text = bytes.substr(start, length), data = bytes.substr(start + length);
  if (text.find("'|O") != std::string_view::npos) {
    if (name.empty()) choices.refuse("the array holds Python objects: save it as numbers");
    return;
  }
  const auto [shape, order, fields] = parse_header(text, choices);
  if (fields.empty()) return;
  const std::size_t count = checked_size(shape, name, table, choices);
  std::size_t stride = 0;
  for (const NpyField& field : fields) stride += field.size;
  if (stride > data.size() / count) {
    choices.refuse("the file is cut short: {} bytes are too few for {}", data.size(),
                   counted(count, "element"));
  }
  std::size_t offset = 0;
  for (const NpyField& field : fields) {
    if (field.is_number()) {
      std::vector<double> values(checked_size(shape, name, table, choices));
      for (std::size_t i = 0; i < count; ++i)
        values[i] = field.decode(data.substr(i * stride + offset));
      const char* dot = name.empty() || field.name.empty() ? "" : ".";
      add_variable(table, name + dot + field.name, to_columns(std::move(values), shape, order),
                   choices, field.unit);
    }
    offset += field.size;
  }
}

}  // namespace pendula::recording
