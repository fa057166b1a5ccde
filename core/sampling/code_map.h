// Turns copies of stacks into paths of lines.
//
// Each instruction is looked up once for its file, whichever process runs it. All instructions of one line,
// or without debug information of one function, share a place, so a long run adds no more locations than a
// short one. After that a frame costs two look-ups.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>

#include "core/sampling/host_events.h"
#include "core/symbols/symboliser.h"

namespace cltare {

/// Whose code a file has.
enum class CodeOwner : std::uint8_t { user, library, interpreter, driver, loader, layer };

struct CodePlace {
  Location location;  ///< With only what a Symboliser needs.
  CodeOwner owner = CodeOwner::library;
  std::string function;  ///< Mangled.

  [[nodiscard]] bool is_in_function_of(const CodePlace& other) const {
    return function == other.function && location.module == other.location.module;
  }
};

/// Outermost first.
using CodePath = std::vector<const CodePlace*>;

class CodeMap {
 public:
  /// Borrows the symboliser. The drivers' files' names begin with one of `drivers`.
  CodeMap(Symboliser& symboliser, std::vector<std::string> drivers)
      : symboliser_(symboliser), drivers_(std::move(drivers)) {}

  CodeOwner add(std::uint32_t process, const host_event::Mapping& mapping);
  void copy(std::uint32_t parent, std::uint32_t child) { spaces_[child] = spaces_[parent]; }
  void forget(std::uint32_t process) { spaces_.erase(process); }

  /// The paths are valid as long as this is. A recursion keeps each function's two innermost frames.
  CodePath unwind(std::uint32_t process, const StackCopy& stack);
  CodePath path_of(const std::vector<PythonLine>& lines);

 private:
  struct Instruction {
    CallerRule rule;
    const CodePlace* place = nullptr;
  };
  struct File {
    Location name;
    CodeOwner owner = CodeOwner::library;
    std::unordered_map<std::uint64_t, Instruction> instructions;  ///< By position.
    std::map<std::string, CodePlace> places;                      ///< By their frames.
  };
  struct Range {
    std::uint64_t begin = 0;
    std::uint64_t position = 0;
    File* file = nullptr;
  };
  using AddressSpace = std::map<std::uint64_t, Range>;  ///< By their ends.

  [[nodiscard]] CodeOwner owner_of(const host_event::Mapping& mapping) const;
  const Instruction& instruction_at(File& file, std::uint64_t position);

  Symboliser& symboliser_;
  std::vector<std::string> drivers_;
  std::map<std::pair<std::string, std::string>, File> files_;  ///< By path and build id.
  std::map<std::uint32_t, AddressSpace> spaces_;               ///< By process.
  std::map<std::tuple<std::uint32_t, std::string, std::string>, CodePlace, std::less<>> python_places_;
};

}  // namespace cltare
