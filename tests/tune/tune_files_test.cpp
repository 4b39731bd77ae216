// Results as a table, CSV and JSON, and settings files.

#include <gtest/gtest.h>

#include <emmer/tune/csv.hpp>
#include <emmer/tune/table.hpp>
#include <emmer/tune_json.hpp>
#include <locale>
#include <sstream>
#include <string>

#include "support/arrays.hpp"
#include "support/folder.hpp"

namespace test {
namespace {

namespace tune = emmer::tune;
using emmer::detail::tuning::AllSettings;
using nlohmann::json;
using tune::Status;

tune::Results some_results() {
  return {"a card",
          1200,
          {{"peer", {}, true, Status::ok, "", 1e-6, 0, 21},
           {"tiled", {{"TILE", 1024}, {"SHIFT", -1}}, false, Status::ok, "", 2.5e-6, 0.012, 21},
           {"plain", {}, false, Status::ok, "", 1e-2, 0.5, 7},
           {"tiled", {{"TILE", 8}, {"SHIFT", 0}}, false, Status::wrong, "y(0) is 2"},
           {"tiled", {{"TILE", 9}, {"SHIFT", 0}}, false, Status::skipped, "too\nlarge\n"}}};
}

/// Reports must not follow a locale with a decimal comma and grouped digits.
struct TuneReports : testing::Test {
  struct Continental : std::numpunct<char> {
   protected:
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  ~TuneReports() override { std::locale::global(before); }

  std::locale before = std::locale::global(std::locale(std::locale::classic(), new Continental));
  std::ostringstream out;
};

TEST_F(TuneReports, Table) {
  out << some_results();
  EXPECT_EQ(out.str(),
            "4 of 1200 configurations on a card\n"
            "rank  kernel  parameters          time (us)  spread  relative  result\n"
            "      peer                             1.00    0.0%      0.40  baseline\n"
            "   1  tiled   TILE=1024 SHIFT=-1       2.50    1.2%      1.00  best\n"
            "   2  plain                        10000.00   50.0%   4000.00  ok\n"
            "      tiled   TILE=8 SHIFT=0                                   wrong: y(0) is 2\n"
            "      tiled   TILE=9 SHIFT=0                                   skipped: too large\n");
}

TEST_F(TuneReports, Csv) {
  tune::write_csv(out, some_results());
  EXPECT_EQ(out.str(), R"(rank,kernel,result,seconds,spread,samples,note,"SHIFT","TILE"
,"peer",baseline,1e-06,0,21,"",,
1,"tiled",best,2.5e-06,0.012,21,"",-1,1024
2,"plain",ok,0.01,0.5,7,"",,
,"tiled",wrong,,,0,"y(0) is 2",0,8
,"tiled",skipped,,,0,"too
large
",0,9
)");
}

TEST_F(TuneReports, Json) {
  tune::write_json(out, some_results());
  json const document = json::parse(out.str());
  EXPECT_EQ(document["device"], "a card");
  EXPECT_EQ(document["configurations"], 1200);
  EXPECT_EQ(document["trials"][1], json::parse(R"({"rank": 1, "kernel": "tiled", "result": "best",
      "parameters": {"TILE": 1024, "SHIFT": -1}, "seconds": 2.5e-6, "spread": 0.012,
      "samples": 21, "note": ""})"));
  EXPECT_EQ(document["trials"][4], json::parse(R"({"rank": null, "kernel": "tiled",
      "result": "skipped", "parameters": {"TILE": 9, "SHIFT": 0}, "seconds": null, "spread": null,
      "samples": 0, "note": "too\nlarge\n"})"));
}

TEST_F(TuneReports, KeepUsersTextAsText) {
  tune::Results const results{
      "", 1, {{"=1+\"2\",é", {{"@a", 1}, {"rank", 2}}, false, Status::skipped, "-\xFF"}}};
  tune::write_csv(out, results);
  EXPECT_TRUE(
      out.str().ends_with("note,\"'@a\",\"parameter rank\"\n"
                          ",\"'=1+\"\"2\"\",é\",skipped,,,0,\"'-\xFF\",1,2\n"))
      << out.str();
  out.str("");
  tune::write_json(out, results);
  EXPECT_EQ(json::parse(out.str())["trials"][0]["kernel"], "=1+\"2\",é");
  EXPECT_EQ(json::parse(out.str())["trials"][0]["note"], "-\uFFFD");
}

TEST_F(TuneReports, SayWhenTheStreamFails) {
  out.setstate(std::ios::badbit);
  EXPECT_THROW(tune::write_csv(out, some_results()), std::runtime_error);
  EXPECT_THROW(tune::write_json(out, some_results()), std::runtime_error);
}

/// As the first release wrote it. Every later one must read this.
constexpr char const* version_1 = R"({
  "format": "emmer-settings",
  "version": 1,
  "device": "DEVICE",
  "settings": {
    "sort.cpu_tile_bytes": 4096,
    "sort.cpu_keys_per_thread": 1000,
    "sort.gpu_counting_length": 2000,
    "sort.chunk_buffers": 3,
    "fft.table_bytes": 8589934592,
    "fft.gpu_team_threads": 96,
    "fft.gpu_interleaved_team_threads": 192,
    "spmv.lanes_per_row": 16,
    "spmv.entries_per_lane": 7,
    "gemv.unroll": 2,
    "gemv.tile": 64,
    "gemv.gpu_fill_percent": 33
  }
}
)";
constexpr AllSettings in_version_1{
    {4096, 1000, 2000, 3}, {Index{1} << 33, 96, 192}, {16, 7}, {2, 64, 33}};

std::string replaced(std::string text, std::string const& from, std::string const& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::vector<Index> fields(AllSettings settings) {
  std::vector<Index> all;
  settings.for_each([&](char const*, Index field) { all.push_back(field); });
  return all;
}

struct SettingsFile : InFolder {
  std::vector<Index> loaded(std::string const& text) {
    save(text);
    emmer::load_settings(context, path);
    return fields(AllSettings::of(context));
  }

  /// The message, once it is sure that the Context is as it was.
  std::string fault(std::string const& text) {
    auto const before = fields(AllSettings::of(context));
    std::string message = message_of<std::runtime_error>([&] { loaded(text); });
    EXPECT_EQ(fields(AllSettings::of(context)), before);
    EXPECT_TRUE(message.starts_with("emmer::load_settings: " + path.string() + ": ")) << message;
    return message;
  }

  std::string fault(std::string const& from, std::string const& to) {
    return fault(replaced(clean, from, to));
  }

  emmer::Context<Space> context;
  std::string device = emmer::detail::backend::device_name(Space{});
  std::string clean = replaced(version_1, "DEVICE", device);
};

TEST_F(SettingsFile, Version1LoadsWholeAndIsWhatIsSaved) {
  EXPECT_EQ(loaded(clean), fields(in_version_1));
  save("older");
  emmer::save_settings(context, path);
  EXPECT_EQ(text_of(path), clean);
  EXPECT_EQ(files_in_folder(), 1);
  EXPECT_TRUE(device.ends_with(std::string(" (") + Space::name() + ")"));
}

TEST_F(SettingsFile, ReadsAsEditorsSaveIt) {
  for (std::string const& text : {"\xEF\xBB\xBF" + clean, replaced(clean, "\n", "\r\n"),
                                  replaced(clean, "\n  ", "\n\n\t"), json::parse(clean).dump()}) {
    context = {};
    EXPECT_EQ(loaded(text), fields(in_version_1));
  }
}

TEST_F(SettingsFile, GivesASettingThatItLacksItsDefault) {
  context.settings<emmer::GemvSettings>().unroll = 8;
  loaded(replaced(clean, "\"gemv.unroll\": 2,", ""));
  EXPECT_EQ(context.settings<emmer::GemvSettings>().unroll, emmer::GemvSettings{}.unroll);
}

TEST_F(SettingsFile, NamesWhatIsWrongWithIt) {
  EXPECT_TRUE(contains(fault(device, "A100 (Cuda)"),
                       "tuned for \"A100 (Cuda)\", but this Context runs on \"" + device));
  EXPECT_TRUE(contains(fault("\"version\": 1", R"("version": 2, "new": 0)"), "format version 2"));
  EXPECT_TRUE(contains(fault("\"version\": 1", "\"version\": 0"), "versions start at 1"));
  EXPECT_TRUE(contains(fault("\"version\": 1,", ""), "lacks \"version\""));
  EXPECT_TRUE(contains(fault("emmer-settings", "other"), "is no emmer settings file"));
  EXPECT_TRUE(contains(fault("[]"), "is no emmer settings file"));
  EXPECT_TRUE(contains(fault("gemv.unroll", "gemv.Unroll"), "unknown key \"gemv.Unroll\""));
  EXPECT_TRUE(contains(fault("gemv.unroll", "gemv.tile"), "has \"gemv.tile\" twice"));
  EXPECT_TRUE(contains(fault(": 64", ": 65"), "GemvSettings::tile is 65, but must be"));
  EXPECT_TRUE(contains(fault(": 64", ": 4294967360"), "gemv.tile is 4294967360, which is out of"));
  for (std::string const value : {"64.5", "\"64\"", "true", "null", "[64]"})
    EXPECT_TRUE(contains(fault(": 64", ": " + value), "is " + value + ", but must be an integer"));
  EXPECT_TRUE(contains(fault(clean + '\0' + "more"), "NUL byte"));
  EXPECT_TRUE(contains(fault(": 64", ": 1e999"), "is corrupt"));
  EXPECT_TRUE(contains(fault(std::string(60000, '[')), "nested too deeply"));
  EXPECT_TRUE(contains(fault(clean + std::string(65536, ' ')), "more than 65536 bytes"));
  for (auto const& unreadable : {folder, folder / "missing"}) {
    EXPECT_TRUE(
        contains(message_of<std::runtime_error>([&] { emmer::load_settings(context, unreadable); }),
                 "cannot be"));
  }
}

TEST_F(SettingsFile, RefusesEachSettingOutOfRange) {
  AllSettings{}.for_each([&](char const* name, auto) {
    json file = json::parse(clean);
    file["settings"][name] = -1;
    EXPECT_TRUE(contains(fault(file.dump()), " is -1, but must")) << name;
  });
}

TEST_F(SettingsFile, RefusesEveryTruncation) {
  for (std::size_t length = 0; length + 1 < clean.size(); ++length)
    EXPECT_TRUE(contains(fault(clean.substr(0, length)), "cut short")) << length;
}

TEST_F(SettingsFile, KeepsTheOldFileWhenSavingFails) {
  save(clean);
  context.settings<emmer::SpmvSettings>().lanes_per_row = 3;
  EXPECT_TRUE(contains(message_of([&] { emmer::save_settings(context, path); }),
                       "emmer::save_settings: SpmvSettings::lanes_per_row is 3"));
  EXPECT_EQ(text_of(path), clean);
  context = {};
  EXPECT_TRUE(contains(message_of<std::runtime_error>(
                           [&] { emmer::save_settings(context, folder / "no" / "file"); }),
                       "cannot be written"));
  EXPECT_EQ(files_in_folder(), 1);
}

}  // namespace
}  // namespace test
