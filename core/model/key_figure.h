#pragma once

#include <string>

namespace cltare {

/// One of the few large figures with which a result opens. All its text is printable.
struct KeyFigure {
  std::string caption;  ///< "Each later multiply".
  std::string value;    ///< "8.97 ms ±3%", or empty while there is none.
  std::string detail;   ///< "48% overhead, mostly upload".

  bool operator==(const KeyFigure&) const = default;
};

}  // namespace cltare
