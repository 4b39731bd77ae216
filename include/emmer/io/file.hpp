#pragma once

// What reading and writing share: an open file, and errors that name it.

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

#include "emmer/core/plain_text.hpp"

namespace emmer::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

/// A C stream, because C++ streams do not say why they fail.
using File = std::unique_ptr<std::FILE, CloseFile>;

inline File open_file(std::filesystem::path const& path, char const* mode) {
  return File(std::fopen(path.string().c_str(), mode));
}

inline std::string last_system_error() {
  return std::generic_category().message(errno);
}

/// Throws "emmer::<function>: <path>: <cause>".
template <class... Parts>
[[noreturn]] void fail_on(char const* function, std::filesystem::path const& path,
                          Parts const&... cause) {
  throw std::runtime_error(plain_text("emmer::", function, ": ", path.string(), ": ", cause...));
}

}  // namespace emmer::detail
