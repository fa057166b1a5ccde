// Reads the frames of a running CPython from outside. They can change meanwhile, so each pointer is checked,
// and a stack with one that leads nowhere is given up.
#pragma once

#include <map>

#include "core/io/python_layout.h"
#include "core/sampling/host_events.h"

namespace cltare {

class PythonReader {
 public:
  /// None unless that code is an interpreter's.
  static std::optional<PythonReader> for_mapping(std::uint32_t process, const host_event::Mapping& mapping);

  /// Innermost first. Empty for a thread that runs no Python, and none if it could not be read.
  std::optional<std::vector<PythonLine>> frames_of(SystemThread thread);

 private:
  /// Enough for the fields of any one structure. It is all zeros where it could not be read.
  struct Object {
    std::array<char, 256> bytes{};

    template <class Value = std::uint64_t>
    [[nodiscard]] Value field(int offset) const;
  };

  [[nodiscard]] Object object_at(std::uint64_t address) const;
  [[nodiscard]] std::string text_at(std::uint64_t address) const;
  /// The thread's state in the interpreter, or none.
  std::optional<Object> state_of(SystemThread thread);
  std::shared_ptr<const PythonCode> code_at(std::uint64_t address);

  std::optional<python::Layout> layout_;
  std::uint32_t process_ = 0;
  std::uint64_t runtime_ = 0;
  std::uint64_t code_type_ = 0;
  std::map<std::uint32_t, std::uint64_t> states_;  ///< By thread.
  /// By address, and by what tells a code object from a later one there.
  std::map<std::array<std::uint64_t, 5>, std::shared_ptr<const PythonCode>> codes_;
};

/// The line of the instruction at that offset in bytes, or 0. Python 3.10's table `has_pairs`.
std::uint32_t line_at(const PythonCode& code, std::int64_t offset, bool has_pairs);

}  // namespace cltare
