#include "slurm/script.hpp"

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

#include "slurm/text.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pendula::slurm {
namespace {

Request request_for(const study::Slurm& settings) {
  return {settings, "/opt/pendula", "/home/a b", {"sweep", "it's.toml"}, "/scratch/out", "sweep"};
}

bool holds(const Script& script, std::string_view text) {
  return script.text.find(text) != std::string::npos;
}

TEST(ShellWords, ComeBackFromTheShellAsTheyWent) {
  std::mt19937 random(1);
  constexpr std::string_view alphabet = "ab '\"\\$`(){}*?~#;&|<>!\n\t-=%\xc3\xa9";
  std::vector<std::string> words{""};
  std::string expected(1, '\0');
  while (words.size() < 300) {
    std::string word(1 + random() % 6, ' ');
    for (char& c : word) c = alphabet[random() % alphabet.size()];
    words.push_back(word);
    expected += word + '\0';
  }
  const test::Scratch scratch;
  const auto script = scratch.write("words.sh", "printf '%s\\0' " + shell_words(words));
  const auto output = scratch.path() / "words";
  ASSERT_EQ(std::system(("bash " + script.native() + " >" + output.native()).c_str()), 0);
  EXPECT_EQ((std::ostringstream() << std::ifstream(output).rdbuf()).str(), expected);
}

TEST(Directive, QuotesAValueThatNeedsIt) {
  EXPECT_EQ(directive("--qos=long"), "#SBATCH --qos=long\n");
  EXPECT_EQ(directive("--exclusive"), "#SBATCH --exclusive\n");
  EXPECT_EQ(directive("-C zen4"), "#SBATCH -C zen4\n");
  EXPECT_EQ(directive(R"(--comment=a "b" #c\)"), R"(#SBATCH --comment="a \"b\" #c\\")"
                                                 "\n");
}

TEST(Directive, RefusesWhatIsNotOneOptionOnOneLine) {
  EXPECT_TRUE(test::refuses([] { directive("qos=long"); }, {"extra", "qos=long", "--qos=long"}));
  EXPECT_TRUE(test::refuses([] { check({.partition = "a\nb"}); }, {"partition", "control"}));
}

TEST(TimeLimit, IsReadInEachFormThatSbatchDocuments) {
  EXPECT_EQ(limit_seconds("90"), 5400);
  EXPECT_EQ(limit_seconds("2:30"), 150);
  EXPECT_EQ(limit_seconds("1:02:03"), 3723);
  EXPECT_EQ(limit_seconds("2-3"), 183600);
  EXPECT_EQ(limit_seconds("1-0:30"), 88200);
  EXPECT_EQ(limit_seconds("1-0:0:5"), 86405);
  EXPECT_EQ(limit_seconds("UNLIMITED"), std::nullopt);
  for (const char* time : {"2h", "1:", "-5", "1-2-3", "1:2:3:4", "1.5"}) {
    EXPECT_TRUE(test::refuses([&] { limit_seconds(time); }, {"time", time}));
  }
}

TEST(Script, AsksForWhatTheSettingsSay) {
  const study::Slurm settings{.nodes = 2,
                              .ranks = 4,
                              .threads = 8,
                              .time = "12:00:00",
                              .memory = "2G",
                              .mpi = "pmi2",
                              .modules = {"gcc/12", "hdf5"}};
  const auto scripts = write_scripts(request_for(settings));
  ASSERT_EQ(scripts.size(), 1U);
  for (const char* text : {"--nodes=2\n", "--ntasks=4\n", "--cpus-per-task=8\n", "--mem=2G\n",
                           "USR1@120\n", "module load gcc/12 hdf5", "cd '/home/a b'", "--mpi=pmi2",
                           "/opt/pendula sweep 'it'\\''s.toml' --threads 8\n"}) {
    EXPECT_TRUE(holds(scripts[0], text)) << text;
  }
  EXPECT_EQ(cores(settings), 32);
}

TEST(Script, TakesWholeNodesIfOnlyTheirNumberIsGiven) {
  const Script script = write_scripts(request_for({.nodes = 3})).front();
  EXPECT_TRUE(holds(script, "--ntasks=3\n#SBATCH --exclusive\n"));
  EXPECT_FALSE(holds(script, "--threads"));
}

TEST(Script, LeavesAShortJobMostOfItsTime) {
  EXPECT_TRUE(holds(write_scripts(request_for({.time = "2"})).front(), "USR1@30\n"));
}

TEST(Script, PutsAnArrayBetweenItsPreparationAndItsMerge) {
  const auto scripts = write_scripts(request_for({.ranks = 2, .array = 5, .extra = {"-a 1-5%2"}}));
  ASSERT_EQ(scripts.size(), 3U);
  EXPECT_TRUE(holds(scripts[0], "--part prepare"));
  EXPECT_TRUE(holds(scripts[1], "--array=1-5\n"));
  EXPECT_TRUE(holds(scripts[1], "--part \"$SLURM_ARRAY_TASK_ID/5\""));
  for (const int i : {0, 1, 2}) EXPECT_EQ(holds(scripts[i], "1-5%2"), i == 1);
  EXPECT_TRUE(holds(scripts[2], "--ntasks=1\n"));
  EXPECT_TRUE(holds(scripts[2], "merge /scratch/out --only sweep"));
}

TEST(Script, GivesEachGpuARankAndSomeThreads) {
  const auto scripts = write_scripts(request_for({.nodes = 2, .gpus = 8, .array = 3}));
  EXPECT_TRUE(
      holds(scripts[1], "--ntasks=8\n#SBATCH --cpus-per-task=4\n#SBATCH --gpus-per-task=1\n"));
  for (const int i : {0, 2}) EXPECT_TRUE(holds(scripts[i], "--ntasks=1\n"));
  for (const Script& script : scripts) EXPECT_TRUE(holds(script, "=4 --gpus-per-task=1 \\\n"));
  EXPECT_FALSE(holds(write_scripts(request_for({.ranks = 2})).front(), "gpu"));
  EXPECT_TRUE(test::refuses([] { check({.ranks = 4, .gpus = 2}); }, {"gpus", "4 ranks"}));
  EXPECT_TRUE(test::refuses([] { check({.nodes = 4, .gpus = 2}); }, {"gpus", "nodes"}));
}

TEST(Gpus, AreAskedForExactlyWhenTheCommandUsesThem) {
  using integrate::Device;
  const auto matched = [](study::Slurm settings, Device device, std::vector<std::string> command) {
    const bool warned = !match_gpus(settings, device, command.size() > 1, command).empty();
    return std::to_string(settings.gpus) + (warned ? "! " : " ") + shell_words(command);
  };
  EXPECT_EQ(matched({}, Device::cpu, {"sweep"}), "0 sweep");
  EXPECT_EQ(matched({.gpus = 2}, Device::cpu, {"sweep"}), "2 sweep --device gpu");
  EXPECT_EQ(matched({.ranks = 3}, Device::gpu, {"sweep"}), "3 sweep");
  EXPECT_EQ(matched({}, Device::gpu, {"sweep", "--device=gpu"}), "1 sweep --device=gpu");
  EXPECT_EQ(matched({.gpus = 2}, Device::cpu, {"sweep", "--device", "cpu"}),
            "0! sweep --device cpu");
  EXPECT_EQ(matched({.gpus = 2}, Device::gpu, {"fit"}), "0! fit");
  EXPECT_EQ(matched({}, Device::gpu, {"fit", "--device", "gpu"}), "1 fit --device gpu");
}

TEST(Extra, SetsTheKeysThatTheScriptDependsOn) {
  using Options = std::vector<std::string>;
  for (const Options& extra : {Options{"--time=2", "--ntasks=4", "--cpus-per-task=3"},
                               Options{"--time 2", "-n 4", "-c3"}, Options{"-t2", "-n4", "-c 3"}}) {
    study::Slurm settings{.time = "60", .extra = extra};
    settings.extra.insert(settings.extra.end(), {"--time-min=1", "--mem-per-cpu=1G"});
    move_extra_to_keys(settings);
    EXPECT_EQ(settings.extra, (Options{"--time-min=1", "--mem-per-cpu=1G"}));
    const Script script = write_scripts(request_for(settings)).front();
    for (const char* text : {"USR1@30\n", "--ntasks=4\n", "--mpi=pmix", "--threads 3"}) {
      EXPECT_TRUE(holds(script, text)) << text;
    }
  }
  study::Slurm settings{.extra = {"--ntasks=many"}};
  EXPECT_TRUE(test::refuses([&] { move_extra_to_keys(settings); }, {"extra", "--ntasks=many"}));
}

TEST(Script, NeedsARankForEachNode) {
  EXPECT_TRUE(test::refuses([] { check({.nodes = 4, .ranks = 2}); }, {"ranks", "2", "nodes"}));
}

}  // namespace
}  // namespace pendula::slurm
