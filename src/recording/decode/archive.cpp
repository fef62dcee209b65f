// Zip archives: Excel's .xlsx and NumPy's .npz.
#include <zip.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <memory>
#include <pugixml.hpp>

#include "recording/decode/cell.hpp"
#include "recording/decode/formats.hpp"
#include "recording/infer/content.hpp"
#include "recording/text.hpp"

namespace pendula::recording {
namespace {

class Archive {
 public:
  Archive(const std::filesystem::path& path, const Choices& choices)
      : zip_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard), choices_(choices) {
    if (!zip_) choices.refuse("the zip archive is cut short or damaged");
  }

  std::vector<std::string> names() const {
    std::vector<std::string> found;
    while (const char* name = zip_get_name(zip_.get(), found.size(), 0)) found.emplace_back(name);
    return found;
  }

  /// Empty if there is no such member.
  std::string unpack(const std::string& name) const {
    zip_stat_t stat;
    if (zip_stat(zip_.get(), name.c_str(), ZIP_FL_NOCASE, &stat) != 0) return "";
    if (stat.size > limits::unpacked_bytes) {
      choices_.refuse("{} unpacks to more than the limit of {} MiB", quote(name),
                      limits::unpacked_bytes >> 20);
    }
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
        zip_fopen_index(zip_.get(), stat.index, 0), zip_fclose);
    std::string bytes(stat.size, '\0');
    char beyond = 0;  // libzip checks the CRC only on reading past the end
    if (!member ||
        zip_fread(member.get(), bytes.data(), stat.size) != static_cast<zip_int64_t>(stat.size) ||
        zip_fread(member.get(), &beyond, 1) != 0) {
      choices_.refuse("{} in the archive is damaged", quote(name));
    }
    return bytes;
  }

 private:
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_;
  const Choices& choices_;
};

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

pugi::xml_node parse_xml(pugi::xml_document& document, std::string_view xml,
                         const Choices& choices) {
  if (xml.empty()) return {};
  const pugi::xml_parse_result result = document.load_buffer(xml.data(), xml.size());
  if (!result) choices.refuse("the workbook is damaged: {}", result.description());
  // Some writers put a namespace's prefix on every element.
  const auto rename = [](pugi::xml_node node) {
    node.set_name(std::string(without_prefix(node.name())).c_str());
    return false;
  };
  if (std::strchr(document.document_element().name(), ':') != nullptr) document.find_node(rename);
  return document.document_element();
}

/// A string is one piece of text, or runs of it in different fonts.
std::string rich_text(pugi::xml_node string) {
  std::string text = string.child("t").child_value();
  for (const pugi::xml_node run : string.children("r")) text += run.child("t").child_value();
  return std::string(trim(text));
}

/// From 1: 3 for "C7".
std::size_t column_of(std::string_view reference, std::size_t otherwise) {
  std::size_t number = 0;
  for (const char c : reference.substr(0, 4)) {
    if (c < 'A' || c > 'Z') break;
    number = 26 * number + static_cast<std::size_t>(c - 'A' + 1);
  }
  return number == 0 ? otherwise : number;
}

std::string cell_text(pugi::xml_node cell, const std::vector<std::string>& strings, char decimal) {
  const std::string_view type = cell.attribute("t").value();
  const pugi::xml_text value = cell.child("v").text();
  if (cell.child("f") && *value.get() == '\0' && type != "str")
    return "a formula that no spreadsheet has computed";
  if (type == "inlineStr") return rich_text(cell.child("is"));
  if (type == "s") return value.as_uint() < strings.size() ? strings[value.as_uint()] : "#REF!";
  if (type == "b") return value.as_bool() ? "TRUE" : "FALSE";
  std::string text(trim(value.get()));
  if (type.empty() || type == "n") std::ranges::replace(text, '.', decimal);
  return text;
}

/// Numbers that are stored as text have their writer's decimal mark.
char decimal_of_text_cells(std::span<const pugi::xml_node> rows,
                           const std::vector<std::string>& strings, Choices& choices) {
  constexpr std::size_t sampled_rows = 200;  // the first quarter, which may hold notes, is left out
  std::vector<std::string> texts;
  for (std::size_t k = rows.size() / 4; k < rows.size(); k += 1 + rows.size() / sampled_rows) {
    for (const pugi::xml_node cell : rows[k].children("c")) {
      if (among(cell.attribute("t").value(), "s str inlineStr"))
        texts.push_back(cell_text(cell, strings, '.'));
    }
  }
  return find_decimal(std::vector<std::string_view>(texts.begin(), texts.end()), choices);
}

struct Sheet {
  std::string name;
  std::string member;
};

std::vector<Sheet> list_sheets(const Archive& archive, const Choices& choices) {
  pugi::xml_document workbook, relations;
  const pugi::xml_node targets =
      parse_xml(relations, archive.unpack("xl/_rels/workbook.xml.rels"), choices);
  std::vector<Sheet> sheets;
  const pugi::xml_node root = parse_xml(workbook, archive.unpack("xl/workbook.xml"), choices);
  for (const pugi::xml_node sheet : root.child("sheets").children("sheet")) {
    const pugi::xml_attribute id = sheet.find_attribute(
        [](pugi::xml_attribute attribute) { return without_prefix(attribute.name()) == "id"; });
    const std::string target =
        targets.find_child_by_attribute("Id", id.value()).attribute("Target").value();
    sheets.push_back({sheet.attribute("name").value(),
                      target.starts_with('/') ? target.substr(1) : "xl/" + target});
  }
  return sheets;
}

std::string sheet_names(const std::vector<Sheet>& sheets) {
  std::string names;
  for (const Sheet& sheet : sheets) names += (names.empty() ? "" : ", ") + quote(sheet.name);
  return names;
}

Sheet given_sheet(const std::vector<Sheet>& sheets, const Choices& choices) {
  const std::string& wanted = *choices.sheet;
  for (const Sheet& sheet : sheets) {
    if (lower(sheet.name) == lower(wanted)) return sheet;
  }
  for (std::size_t k = 0; k < sheets.size(); ++k) {
    if (std::to_string(k + 1) == wanted) return sheets[k];
  }
  choices.refuse("--sheet is {}, but the sheets are {}", quote(wanted), sheet_names(sheets));
}

Table load_workbook(const Archive& archive, std::vector<Sheet> sheets, Choices& choices) {
  const std::string strings = archive.unpack("xl/sharedStrings.xml");
  if (choices.sheet) {
    sheets = {given_sheet(sheets, choices)};
  } else if (sheets.size() > 1) {
    const std::string all = sheet_names(sheets);
    std::erase_if(sheets, [&](const Sheet& sheet) {
      Choices trial = choices;
      return std::ranges::none_of(parse_sheet(archive.unpack(sheet.member), strings, trial),
                                  oscillates);
    });
    if (sheets.size() != 1) {
      choices.refuse(
          "the swing could be on any of the sheets {}: give --sheet{}",
          sheets.empty() ? all : sheet_names(sheets),
          sheets.empty() ? ". A formula has no value until a spreadsheet has saved it" : "");
    }
  }
  choices.sheet.decide(sheets[0].name, "no other holds a swing");
  return parse_sheet(archive.unpack(sheets[0].member), strings, choices);
}

}  // namespace

Table parse_sheet(std::string_view sheet, std::string_view shared_strings, Choices& choices) {
  pugi::xml_document document;
  std::vector<std::string> strings;
  for (const pugi::xml_node string : parse_xml(document, shared_strings, choices).children("si"))
    strings.push_back(rich_text(string));
  const auto listed = parse_xml(document, sheet, choices).child("sheetData").children("row");
  const std::vector<pugi::xml_node> rows(listed.begin(), listed.end());
  const char decimal = decimal_of_text_cells(rows, strings, choices);
  std::deque<std::string> texts;
  std::size_t done = 0, line = 0;
  const auto next = [&](Row& row) {
    if (done == rows.size()) return false;
    line = std::max<std::size_t>(line + 1, rows[done].attribute("r").as_uint());
    row = {line};
    std::size_t column = 0;
    for (const pugi::xml_node cell : rows[done++].children("c")) {
      column = column_of(cell.attribute("r").value(), column + 1);
      std::string text = cell_text(cell, strings, decimal);
      if (text.empty()) continue;
      if (column > limits::columns)
        choices.refuse("row {} has more than the limit of {} columns", line, limits::columns);
      row.cells.resize(std::max(row.cells.size(), column));
      row.cells[column - 1] = texts.emplace_back(std::move(text));
    }
    return true;
  };
  return build_table(next, decimal, choices);
}

Table load_archive(const std::filesystem::path& path, Choices& choices) {
  const Archive archive(path, choices);
  if (const std::vector<Sheet> sheets = list_sheets(archive, choices); !sheets.empty()) {
    return load_workbook(archive, sheets, choices);
  }
  Table table;
  for (const std::string& name : archive.names()) {
    if (name.ends_with(".npy"))
      parse_npy(archive.unpack(name), name.substr(0, name.size() - 4), table, choices);
  }
  if (table.empty())
    choices.refuse(
        "this zip archive is neither an xlsx workbook nor NumPy's arrays: unpack it, or save it as "
        "CSV");
  return table;
}

}  // namespace pendula::recording
