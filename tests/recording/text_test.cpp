#include "recording/text.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "recording/decode/cell.hpp"
#include "swings.hpp"

namespace pendula::recording {
namespace {

using namespace test;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  replace_all(text, from, to);
  return text;
}

/// Of text whose only character beyond ASCII is Latin-1's.
std::string utf16(std::string_view latin, bool big_endian) {
  std::string bytes;
  for (const char c : latin) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

TEST(Text, EverySeparatorAndLineEndGivesTheCleanResult) {
  for (const std::string separator : {",", ";", "\t", " ", "   ", "|", ", ", ",\t"}) {
    for (const std::string end : {"\n", "\r\n", "\r"}) {
      const std::string body = rows(clean, fmt::format("{{0}}{}{{1}}{}", separator, end));
      EXPECT_TRUE(
          holds(read_one(fmt::format("time (s){}angle (rad){}{}", separator, end, body)), clean))
          << separator;
      EXPECT_TRUE(holds(read_one(body), clean)) << separator;
    }
  }
}

TEST(Text, DecimalCommasGiveTheCleanResult) {
  for (const std::string format : {"{0};{1}\n", "{0}\t{1}\n", "{0} {1}\n", "\"{0}\"|\"{1}\"\n"}) {
    EXPECT_TRUE(holds(read_one(replaced(replaced(rows(clean, format), ".", ","), "|", ",")), clean))
        << format;
  }
  EXPECT_TRUE(
      holds(read_one(replaced(rows(clean, "{1}\n"), ".", ","), {{"sample_rate", "50"}}), clean));
  EXPECT_TRUE(refuses_file("t,angle\n" + replaced(rows(clean, "{0:.2f},{1:.4f}\n"), ".", ","),
                           {"decimal mark"}));
}

TEST(Text, MarksPartOnlyGroupsOfThreeDigits) {
  EXPECT_EQ(parse_cell("-1,234,567.5", '.').value, -1234567.5);
  EXPECT_EQ(parse_cell("12.345,5", ',').value, 12345.5);
  EXPECT_EQ(parse_cell("1'234 ms", '.').value, 1234);
  for (const char* text : {"0,123", "1234,567", "1,23", "1,2345", ",123", "-,123", "1,23,456"})
    EXPECT_EQ(parse_cell(text, '.').kind, Cell::Kind::text) << text;
}

TEST(Text, EveryEncodingKeepsTheDegreeSign) {
  const std::string latin = "Zeit (s);Winkel (\xB0)\r\n" + rows(clean, "{0};{3}\r\n");
  for (const std::string& bytes :
       {latin, "\xEF\xBB\xBF" + replaced(latin, "\xB0", "°"), "\xFF\xFE" + utf16(latin, false),
        "\xFE\xFF" + utf16(latin, true), utf16(latin, false)}) {
    const Recording found = read_one(bytes);
    EXPECT_TRUE(holds(found, clean));
    EXPECT_EQ(found.plan.angle_column.value(), "Winkel (°)");
  }
}

TEST(Text, AFewBytesBeyondAsciiShowTheEncoding) {
  EXPECT_EQ(to_utf8("t;\xB0\r\n0,1;2\r\n"), "t;°\r\n0,1;2\r\n");
  EXPECT_EQ(to_utf8("\x80 \x96 \xB5s"), "€ – µs");
  EXPECT_EQ(to_utf8(utf16("t;\xB0\n", false)), "t;°\n");
  // A comment in English is no evidence for Windows-1252.
  const std::string prose =
      "# the angle of the string and the time that it is held in the hand, in °";
  for (const std::string& text : {prose, std::string("θ"), std::string("t"), std::string()})
    EXPECT_EQ(to_utf8(text), text);
  EXPECT_EQ(to_utf8(std::string(100'000, '1') + "\xB0"), std::string(100'000, '1') + "°");
}

TEST(Text, WhatSurroundsTheTableChangesNothing) {
  const std::vector<std::array<std::string, 3>> forms{
      {"# rig 2\n# t,angle\n", "{0},{1}\n", "# the end\n"},
      {"Pendulum lab\n\nLength,0.4\nMass,0.2\n\nt,angle\n", "{0},{1}\n", "End of data\n"},
      {"Pendulum lab\nLength,0.4\n", "{0},{1}\n", ""},
      {"Pendulum,,\n,,\nTime,Angle,\nms,deg,\n", "{5},{3},\n,,\n", ",,\n"},
      {"sep=;\n\"Time; s\";\"Angle (deg)\";\"Note\"\n", "\"{0}\";\"{3}\";\"a \"\"b\"\"; c\"\n", ""},
      {"ANGLE [DEG],Index,TIME [MS]\n", "{3},{4},{5}\n", ""},
      {",0,1\n", "{4},{0},{1}\n", ""},
      {"0,1\n", "{0},{1}\n", ""},
      {"t/s  phi/deg\n---  ---\n", "  {0}  {3}  # ok\n", ""},
      {"t,angle,L,0.4\n", "{0} s,{3}°\n", ""},
      {"", "millis:{5},angle:{3}\n", std::string(100, '\0')},
      {"Ready\n", "12:00:01.250 -> Time: {5} Angle: {3}\n", ""},
      {"time,angle\n", "2024-03-01T23:59:{0:05.2f}Z,{1}\n", ""},
  };
  for (const auto& [head, format, foot] : forms) {
    EXPECT_TRUE(holds(read_one(fmt::format("{}{}{}", head, rows(clean, format), foot)), clean))
        << head << format;
  }
}

TEST(Text, NamesMayHaveAnotherSeparatorThanTheNumbersAndSeveralWords) {
  for (const std::string separator : {",", ";", "\t", " "}) {
    const std::string body = rows(clean, fmt::format("{{0}}{0}{{2}}{0}{{1}}\n", separator));
    for (const std::string head :
         {"t omega theta", "# t, omega, theta", "t\tomega\ttheta", "time angular velocity angle",
          "Elapsed time (s) Rate of turn (rad/s) Link angle (rad)",
          "Elapsed time  Rate of turn  Link angle", "time;rate;angle\ns;rad/s;rad"}) {
      EXPECT_TRUE(holds(read_one(fmt::format("{}\n{}", head, body)), clean)) << head << separator;
    }
  }
  // A title may have as many words as there are columns.
  EXPECT_TRUE(holds(read_one("Time vs angle\n" + rows(clean, "{0},{1},7\n")), clean));
}

TEST(Text, SettingsAboveAColumnOfAnglesAreNotSamples) {
  const std::string file = "start, rate, duration\n90, 50, 10\n" + rows(clean, "{3}\n");
  EXPECT_TRUE(holds(read_one(file, {{"sample_rate", "50"}}), clean));
  EXPECT_TRUE(refuses_file(file, {"--sample-rate"}));
}

TEST(Text, VariablesMayLieInRows) {
  EXPECT_TRUE(
      holds(read_one("time" + rows(clean, ",{0}") + "\nangle" + rows(clean, ",{1}")), clean));
}

TEST(Text, RowsLongerThanTheLimitOfColumnsMayFollowManyNotes) {
  const std::string notes = replaced(std::string(20, 'x'), "x", "a note\n");
  std::string time = "time (s)", angle = "\nangle (rad)";
  for (int i = 0; i < 1500; ++i) {
    time += fmt::format(",{}", i / 100.0);
    angle += fmt::format(",{}", std::exp(-i / 1e3) * std::cos(i / 20.0));
  }
  const Recording found = read_one(notes + time + angle, {{"from", "0"}, {"zero", "bottom"}});
  ASSERT_EQ(found.used.time.size(), 1500);
  EXPECT_DOUBLE_EQ(found.used.time[1000], 10);
  EXPECT_DOUBLE_EQ(found.used.value[0][1000], std::exp(-1) * std::cos(50));
}

TEST(Text, MissingValuesAreLeftOutAndAnnounced) {
  for (const std::string cell : {"", "NaN", "nan", "n/a", "#N/A", "#DIV/0!", "-inf"}) {
    const std::string file = rows(clean, [&](const State& state) {
      return fmt::format("{},{}", state.time == 2 ? cell : fmt::to_string(state.angle), state.time);
    });
    Motion rest = clean;
    rest.erase(rest.begin() + 100);
    const Recording found = read_one(file);
    EXPECT_TRUE(holds(found, rest)) << cell;
    EXPECT_TRUE(has_note(found, Code::missing)) << cell;
  }
}

/// The angles alone, with `blank` in place of these samples or, unless they are `lost`, before
/// them.
std::string with_blanks(const Motion& motion, const std::set<std::size_t>& places, bool lost,
                        const std::string& blank = "\n", const std::string& format = "{1}\n") {
  std::string text = "angle (rad)\n";
  for (std::size_t i = 0; i < motion.size(); ++i) {
    if (places.contains(i)) text += blank;
    if (!places.contains(i) || !lost) text += rows({motion[i]}, format);
  }
  return text;
}

Motion without(Motion motion, const std::set<std::size_t>& places) {
  for (const std::size_t i : std::views::reverse(places))
    motion.erase(motion.begin() + static_cast<int>(i));
  return motion;
}

TEST(BlankRows, AreLostSamplesOrSpacesAsTheSwingShows) {
  const Typed rate{{"sample_rate", "50"}};
  const Motion motion = noisy(clean, 0.002);
  for (const std::set<std::size_t>& places :
       {std::set<std::size_t>{100}, {33}, {250, 251, 252}, {20, 90, 95, 300, 470}}) {
    for (const auto& [blank, format] : {std::pair{"\n", "{1}\n"},
                                        {"\"\"\r\n", "{1}\r\n"},
                                        {",\n", "{1},20.5\n"},
                                        {"\n\n", "{1}\n\n"}}) {
      const Recording found = read_one(with_blanks(motion, places, true, blank, format), rate);
      EXPECT_TRUE(holds(found, without(motion, places))) << *places.begin() << format;
      EXPECT_TRUE(has_note(found, Code::missing));
      EXPECT_TRUE(holds(read_one(with_blanks(motion, places, false, blank, format), rate), motion))
          << *places.begin() << format;
    }
  }
  for (const std::size_t place : {0, 1, 500})
    EXPECT_TRUE(holds(read_one(with_blanks(motion, {place}, false) + "\n\n", rate), motion))
        << place;
  EXPECT_TRUE(holds(read_one(with_blanks(motion, {}, false, "", "{1}\n\n\n"), rate), motion));
  // One of each kind.
  const std::string mixed = with_blanks(without(motion, {100}), {100, 300}, false);
  EXPECT_TRUE(refuses_file(mixed, {"line 102 is blank", "NaN"}, rate));
}

TEST(BlankRows, InAnySwingAreReadRightlyOrAskedAbout) {
  unsigned asked = 0;
  constexpr unsigned count = 80;
  for (unsigned seed = 0; seed < count; ++seed) {
    Random random(seed);
    const Swing swing{.angle = random.between(0.1, 2.8),
                      .omega0 = random.between(3, 10),
                      .sample_rate = std::round(random.between(25, 300))};
    const Motion motion = noisy(simulate(swing), random.between(1e-4, 3e-3), seed);
    const auto place = static_cast<std::size_t>(random.between(0.2, 9.8) * swing.sample_rate);
    const bool lost = seed % 2 == 0;
    try {
      const Recording found =
          read_one(with_blanks(motion, {place}, lost),
                   {{"sample_rate", fmt::to_string(swing.sample_rate)}, {"from", "0"}});
      EXPECT_NEAR(found.used.time.back(), 10, 1e-9) << seed;
    } catch (const InputError&) {
      ++asked;
    }
  }
  EXPECT_LE(asked, count / 10);
}

TEST(Text, RowsOutOfOrderOrRepeatedAreSorted) {
  Motion shuffled = clean, reversed(clean.rbegin(), clean.rend()), rotated = clean, doubled = clean;
  std::ranges::shuffle(shuffled, std::mt19937(3));
  std::ranges::rotate(rotated, rotated.begin() + 200);
  doubled.insert(doubled.begin() + 300, clean[40]);
  for (const Motion& motion : {shuffled, reversed, rotated, doubled}) {
    EXPECT_TRUE(holds(read_one(csv(motion)), clean));
  }
}

TEST(Text, BadFilesAreRefusedWithTheirCause) {
  EXPECT_TRUE(refuses([] { read({.files = {"absent.csv"}}); }, {"absent.csv", "no such file"}));
  EXPECT_TRUE(refuses_file("", {"swing.csv", "empty"}));
  EXPECT_TRUE(refuses_file("t,angle\n", {"no row holds numbers"}));
  EXPECT_TRUE(refuses_file(replaced(csv(clean), "\n0,", "\nabout 0,"), {"line 2", "'about 0'"}));
  EXPECT_TRUE(refuses_file(replaced(csv(clean), "\n9,", "\n9,x"), {"line 452", "angle (rad)"}));
  EXPECT_TRUE(refuses_file("t,angle\n0,1\n0.1,oops\n0.2,0.8\n", {"line 3", "'oops'"}));
  EXPECT_TRUE(refuses_file("t,angle\n0,1\n0.1,0.9\n", {"2 samples"}));
  EXPECT_TRUE(refuses_file(std::string("\x7F"
                                       "ELF\0\1\2\3\4",
                                       9),
                           {"not text"}));
  EXPECT_TRUE(refuses_file(csv(clean), {"'phi'", "2 'angle (rad)'"}, {{"angle_column", "phi"}}));
  EXPECT_TRUE(refuses_file(csv(clean), {"--angle-unit", "counts:N"}, {{"angle_unit", "counts:0"}}));
  EXPECT_TRUE(refuses_file(csv(clean), {"--from", "10 s"}, {{"from", "20"}}));
  EXPECT_TRUE(
      refuses_file("t,angle\n" + rows(Motion(clean.begin(), clean.begin() + 400), "{0:.0f},{1}\n"),
                   {"too coarse", "--sample-rate"}));
}

TEST(Text, FilesBeyondTheLimitsAreRefused) {
  EXPECT_TRUE(refuses_file(std::string(5 << 20, '1'), {"line 1", "4 MiB"}));
  const std::string wide = replaced(std::string(2000, 'x'), "x", "1,") + "\n";
  EXPECT_TRUE(refuses_file(replaced(std::string(20, 'x'), "x", wide), {"1024"}));
  EXPECT_TRUE(refuses_file(replaced(std::string(11'000, 'x'), "x", "word\n"), {"rows of notes"}));
}

TEST(Folder, ListsDataFilesOnly) {
  const Scratch scratch;
  for (const char* name : {"b.CSV", "a.mat", "README.txt", ".a.csv", "~$c.xlsx", "photo.png"})
    scratch.write(name, "");
  EXPECT_EQ(list_folder(scratch.path()),
            (std::vector{scratch.path() / "a.mat", scratch.path() / "b.CSV"}));
}

}  // namespace
}  // namespace pendula::recording
