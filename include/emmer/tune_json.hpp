#pragma once

// Settings files, and the tuner's results as JSON. Only this header needs nlohmann/json. It does
// not bring in the tuner.

#include <filesystem>
#include <ostream>
#include <utility>

#include "emmer/backend/device.hpp"
#include "emmer/core/context.hpp"
#include "emmer/io/output_file.hpp"
#include "emmer/io/settings_file.hpp"
#include "emmer/tune/results.hpp"
#include "emmer/tune/text.hpp"

namespace emmer {

/// Writes the Context's settings and the name of its device. An old file is replaced only by a
/// complete new one.
template <detail::ExecutionSpace Space>
void save_settings(Context<Space> const& context, std::filesystem::path const& path) {
  using namespace detail;
  auto const settings = tuning::AllSettings::of(context);
  settings.check("save_settings");
  OutputFile file("save_settings", path);
  file.write(tuning::settings_text(settings, backend::device_name(context.space())));
  file.commit();
}

/// Replaces all of the Context's settings with the file's. If the file is faulty or for another
/// device, this throws std::runtime_error and changes nothing.
template <detail::ExecutionSpace Space>
void load_settings(Context<Space>& context, std::filesystem::path const& path) {
  using namespace detail;
  tuning::SettingsReader(path).read(backend::device_name(context.space())).give_to(context);
}

namespace tune {

/// Throws if the stream fails.
inline void write_json(std::ostream& stream, Results const& results) {
  using namespace detail::tuning;
  auto const places = rankings(results);
  Json trials = Json::array();
  for (std::size_t i = 0; i < places.size(); ++i) {
    Trial const& trial = results.trials[i];
    auto const if_timed = [&](double figure) {
      return trial.status == Status::ok ? Json(figure) : Json();
    };
    Json parameters = Json::object();
    for (auto const& [name, value] : trial.arguments) parameters[name] = value;
    trials.push_back({{"rank", places[i].rank > 0 ? Json(places[i].rank) : Json()},
                      {"kernel", trial.kernel},
                      {"parameters", std::move(parameters)},
                      {"result", places[i].verdict},
                      {"seconds", if_timed(trial.seconds)},
                      {"spread", if_timed(trial.spread)},
                      {"samples", trial.samples},
                      {"note", trial.note}});
  }
  Json const document{{"device", results.device},
                      {"configurations", results.configurations},
                      {"trials", std::move(trials)}};
  write_or_throw("tune::write_json", stream, json_text(document, 2) + '\n');
}

}  // namespace tune
}  // namespace emmer
