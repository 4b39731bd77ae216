#pragma once

#include <locale>
#include <sstream>
#include <string>

namespace emmer::detail {

/// Joins the parts, with a decimal point and no grouping whatever the program's locale.
template <class... Parts>
[[gnu::cold]] std::string plain_text(Parts const&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

}  // namespace emmer::detail
