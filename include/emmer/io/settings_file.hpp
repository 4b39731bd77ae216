#pragma once

// The settings file, whose format docs/tune.md gives.

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "emmer/core/plain_text.hpp"
#include "emmer/io/file.hpp"
#include "emmer/tune/all_settings.hpp"

namespace emmer::detail::tuning {

using Json = nlohmann::ordered_json;

inline constexpr char const* settings_format = "emmer-settings";
inline constexpr int settings_version = 1;
inline constexpr std::size_t max_settings_bytes = 65536;

/// Bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(Json const& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline std::string settings_text(AllSettings settings, std::string const& device) {
  Json file{{"format", settings_format}, {"version", settings_version}, {"device", device}};
  settings.for_each([&](char const* name, auto field) { file["settings"][name] = field; });
  return json_text(file, 2) + '\n';
}

class SettingsReader {
 public:
  explicit SettingsReader(std::filesystem::path path) : path_(std::move(path)) {}

  AllSettings read(std::string const& device) const {
    Json const file = parse(contents());
    if (!file.is_object() || file.value("format", Json()) != settings_format)
      fail(R"(is no emmer settings file: it lacks "format": ")", settings_format, '"');
    int const version = integer<int>("version", member(file, "version"));
    if (version < 1) fail("version is ", version, ", but versions start at 1");
    if (version > settings_version) {
      fail("has format version ", version, ", but this emmer reads only up to ", settings_version,
           "; upgrade emmer, or tune again");
    }
    refuse_others(file, {"format", "version", "device", "settings"});
    if (member(file, "device") != device) {
      fail("was tuned for ", json_text(member(file, "device")), ", but this Context runs on ",
           json_text(device), "; tune again here");
    }
    return settings_from(member(file, "settings"));
  }

 private:
  static constexpr char const* function = "load_settings";

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... cause) const {
    fail_on(function, path_, cause...);
  }

  std::string contents() const {
    File const file = open_file(path_, "rb");
    if (!file) fail("cannot be opened: ", last_system_error());
    std::string text(max_settings_bytes + 1, '\0');
    text.resize(std::fread(text.data(), 1, text.size(), file.get()));
    if (std::ferror(file.get()) != 0) fail("cannot be read: ", last_system_error());
    if (text.size() > max_settings_bytes)
      fail("is no emmer settings file: it has more than ", max_settings_bytes, " bytes");
    // The parser would take a NUL for the end.
    if (text.find('\0') != std::string::npos)
      fail("is corrupt, or not in UTF-8: it has a NUL byte");
    return text;
  }

  /// JSON lets a key repeat, which would leave it unclear what was meant.
  Json parse(std::string const& text) const {
    std::vector<std::set<std::string>> keys;
    auto const watch = [&](int depth, Json::parse_event_t event, Json const& parsed) {
      if (depth > 8) fail("is no emmer settings file: it is nested too deeply");
      if (event == Json::parse_event_t::object_start) keys.emplace_back();
      if (event == Json::parse_event_t::object_end) keys.pop_back();
      if (event == Json::parse_event_t::key &&
          !keys.back().insert(parsed.get<std::string>()).second)
        fail("has ", json_text(parsed), " twice");
      return true;
    };
    try {
      return Json::parse(text, watch);
    } catch (Json::exception const& error) {
      fail("is corrupt, cut short, or not JSON in UTF-8: ", error.what());
    }
  }

  Json const& member(Json const& object, char const* key) const {
    if (!object.contains(key)) fail("lacks \"", key, '"');
    return object.at(key);
  }

  void refuse_others(Json const& object, std::set<std::string> const& known) const {
    for (auto const& item : object.items()) {
      if (!known.contains(item.key()))
        fail("has the unknown key ", json_text(item.key()), "; the known are ", json_text(known));
    }
  }

  template <class T>
  T integer(char const* name, Json const& value) const {
    if (!value.is_number_integer())
      fail(name, " is ", json_text(value), ", but must be an integer");
    bool const fits = value.is_number_unsigned() ? std::in_range<T>(value.get<std::uint64_t>())
                                                 : std::in_range<T>(value.get<std::int64_t>());
    if (!fits) fail(name, " is ", json_text(value), ", which is out of range");
    return value.get<T>();
  }

  /// A setting that the file lacks has its default.
  AllSettings settings_from(Json const& object) const {
    if (!object.is_object()) fail("settings is ", json_text(object), ", but must be an object");
    AllSettings settings;
    std::set<std::string> known;
    settings.for_each([&]<class Field>(char const* name, Field& field) {
      known.insert(name);
      if (object.contains(name)) field = integer<Field>(name, object.at(name));
    });
    refuse_others(object, known);
    try {
      // So that the message names the file, as all of this reader's do.
      settings.check(plain_text(function, ": ", path_.string()).c_str());
    } catch (std::invalid_argument const& error) {
      throw std::runtime_error(error.what());
    }
    return settings;
  }

  std::filesystem::path path_;
};

}  // namespace emmer::detail::tuning
