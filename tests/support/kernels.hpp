#pragma once

// A kernel's test must prove that this kernel ran, and not a fallback that is just as right.

#include <initializer_list>
#include <set>

#include "support/recorder.hpp"

namespace test {

/// Runs `work`, which must launch each of `names`: the labels of emmer's kernels, less "emmer::".
template <class Work>
void expect_kernels(std::initializer_list<char const*> names, Work const& work) {
  Recorder const recorder;
  work();
  std::set<std::string> const launched(Recorder::kernels.begin(), Recorder::kernels.end());
  for (std::string const name : names) {
    EXPECT_TRUE(launched.contains("emmer::" + name))
        << name << " did not run, but only " << testing::PrintToString(launched);
  }
}

}  // namespace test
