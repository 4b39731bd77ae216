#pragma once

#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "emmer/io/file.hpp"

namespace emmer::detail {

/// A file that takes the place of `path` only when it is complete. Until then it is a draft in the
/// same folder, which an exception removes. A pipe or a device cannot be replaced, so it is written
/// directly. So is a stream that the program has open, such as /dev/stdout, whatever lies behind
/// it.
class OutputFile {
 public:
  /// Errors name `function`.
  OutputFile(char const* function, std::filesystem::path path)
      : function_(function), path_(std::move(path)) {
    namespace fs = std::filesystem;
    std::error_code error;
    fs::file_status const old = fs::status(path_, error);
    if (!fs::status_known(old)) fail(error.message());
    target_ = end_of_links();
    if (names_descriptor(target_)) {
      file_ = share_descriptor();
      return;
    }
    // A link in another program's /proc folder may lead to a file that has no name.
    bool const is_replaceable =
        fs::exists(old) ? fs::is_regular_file(old) && fs::equivalent(path_, target_, error)
                        : target_.has_filename();
    if (!is_replaceable) {
      file_ = open_or_fail(path_, "wb");
      return;
    }
    // Renaming asks only the folder's leave, and would replace a write-protected file.
    if (fs::exists(old)) open_or_fail(path_, "ab");

    std::random_device random;
    fs::path draft = target_.parent_path() / (".emmer-" + std::to_string(random()) + "-" +
                                              std::to_string(random()) + ".tmp");
    file_ = open_or_fail(draft, "wbx");
    draft_ = std::move(draft);
    // A file system without permissions refuses this, and has none to keep.
    if (fs::exists(old)) fs::permissions(draft_, old.permissions(), error);
  }

  OutputFile(OutputFile const&) = delete;
  OutputFile& operator=(OutputFile const&) = delete;

  ~OutputFile() {
    file_.reset();
    std::error_code ignored;
    if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
  }

  void write(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size())
      fail(last_system_error());
  }

  void commit() {
    if (std::fclose(file_.release()) != 0) fail(last_system_error());
    if (draft_.empty()) return;
    std::error_code error;
    std::filesystem::rename(draft_, target_, error);
    if (error) fail(error.message());
    draft_.clear();
  }

 private:
  [[noreturn]] void fail(std::string const& cause) const {
    fail_on(function_, path_, "cannot be written: ", cause);
  }

  File open_or_fail(std::filesystem::path const& path, char const* mode) const {
    File file = open_file(path, mode);
    if (!file) fail(last_system_error());
    return file;
  }

  static bool names_descriptor(std::filesystem::path const& path) {
    std::error_code error;
    return std::filesystem::equivalent(path.parent_path(), "/dev/fd", error);
  }

  /// Opened anew, the file would be emptied or have a position of its own. What the program has
  /// printed so far comes first.
  File share_descriptor() const {
    std::string const name = target_.filename().string();
    int descriptor = -1;
    std::from_chars(name.data(), name.data() + name.size(), descriptor);
    std::cout.flush();
    std::clog.flush();
    std::fflush(nullptr);
    int const copy = dup(descriptor);
    if (copy < 0) fail(last_system_error());
    File file(fdopen(copy, "wb"));
    if (file) return file;
    std::string const cause = last_system_error();
    close(copy);
    fail(cause);
  }

  /// A symbolic link stays, and what it names is replaced, or made.
  std::filesystem::path end_of_links() const {
    std::filesystem::path target = path_;
    std::error_code error;
    while (!names_descriptor(target) && std::filesystem::is_symlink(target, error))
      target = target.parent_path() / std::filesystem::read_symlink(target);
    return target;
  }

  char const* function_;
  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  File file_;
};

}  // namespace emmer::detail
