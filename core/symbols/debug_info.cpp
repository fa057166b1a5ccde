#include "core/symbols/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <zlib.h>

#include <cstring>
#include <filesystem>
#include <map>
#include <ranges>

#include "core/io/descriptor.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

bool has_checksum(const fs::path& path, std::uint32_t wanted) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  uLong sum = 0;
  for (auto bytes = file.read_some(); bytes && !bytes->empty(); bytes = file.read_some())
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(bytes->data()), bytes->size());
  return sum == wanted;
}

/// Where gdb looks. libdw's own search would go on to ask a debuginfod server.
int find_debug_file(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, const char* path,
                    const char* link, GElf_Word checksum, char** found) {
  const int by_id = dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
  if (by_id >= 0 || path == nullptr || link == nullptr) return by_id;
  const fs::path folder = fs::path(path).parent_path();
  for (const fs::path& place :
       {folder / link, folder / ".debug" / link, "/usr/lib/debug" / folder.relative_path() / link}) {
    if (!has_checksum(place, checksum)) continue;
    *found = strdup(place.c_str());
    return ::open(place.c_str(), O_RDONLY | O_CLOEXEC);
  }
  return -1;
}

constexpr Dwfl_Callbacks with_debug_files{.find_debuginfo = find_debug_file};
constexpr Dwfl_Callbacks without_debug_files{.find_debuginfo = [](auto...) { return -1; }};

std::string text_of(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text != nullptr ? text : "";
}

Dwarf_Word number_of(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

std::string function_of(Dwarf_Die entry) {
  const std::string mangled = text_of(entry, DW_AT_linkage_name);
  return mangled.empty() ? text_of(entry, DW_AT_name) : mangled;
}

/// With split DWARF, a unit has only its lines, and the rest lies in a file of its own.
Dwarf_Die with_functions(Dwarf_Die unit) {
  Dwarf_Die split{};
  dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
  return split.addr != nullptr ? split : unit;
}

/// Outermost first.
std::vector<Dwarf_Die> inlined_at(Dwarf_Die function, Dwarf_Addr address) {
  std::vector<Dwarf_Die> inlined;
  Dwarf_Die entry;
  for (int status = dwarf_child(&function, &entry); status == 0;) {
    const bool holds_it = dwarf_haspc(&entry, address) > 0;
    if (holds_it && dwarf_tag(&entry) == DW_TAG_inlined_subroutine) inlined.push_back(entry);
    Dwarf_Die from = entry;
    status = holds_it ? dwarf_child(&from, &entry) : dwarf_siblingof(&from, &entry);
  }
  return inlined;
}

/// Enough of it to reach the beginning of most functions.
std::string_view code_before(Dwfl_Module* module, Dwarf_Addr address) {
  constexpr Dwarf_Addr most_bytes = 16 << 10;
  Dwarf_Addr bias = 0;
  Elf_Scn* section = dwfl_module_address_section(module, &address, &bias);  // It makes the address relative.
  const Elf_Data* data = section != nullptr ? elf_rawdata(section, nullptr) : nullptr;
  if (data == nullptr || data->d_buf == nullptr || address > data->d_size) return {};
  return std::string_view(static_cast<const char*>(data->d_buf), address)
      .substr(address - std::min(address, most_bytes));
}

}  // namespace

/// Entries of DWARF, by the addresses that they cover.
class RangeIndex {
 public:
  void add(Dwarf_Die entry) {
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &begin, &end)) > 0;) {
      // The linker gives 0 to code that it has dropped.
      if (begin > 0 && begin < end) by_end_.try_emplace(end, begin, entry);
    }
  }

  [[nodiscard]] std::optional<Dwarf_Die> at(Dwarf_Addr address) const {
    const auto range = by_end_.upper_bound(address);
    return range != by_end_.end() && range->second.first <= address ? std::optional(range->second.second)
                                                                    : std::nullopt;
  }

 private:
  std::map<Dwarf_Addr, std::pair<Dwarf_Addr, Dwarf_Die>> by_end_;
};

struct DebugInfo::State {
  struct Symbol {
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    std::string_view name;
  };

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session;
  Dwfl_Module* module = nullptr;
  Dwarf_Addr bias = 0;
  RangeIndex units;                           ///< Clang writes no index of them.
  std::map<Dwarf_CU*, RangeIndex> functions;  ///< Of each unit that was needed.
  std::vector<Symbol> symbols;                ///< By falling address.

  std::optional<Dwarf_Die> function_at(Dwarf_Die unit, Dwarf_Addr address) {
    const auto [index, is_new] = functions.try_emplace(unit.cu);
    const auto add = [](Dwarf_Die* function, void* to) -> int {
      static_cast<RangeIndex*>(to)->add(*function);
      return DWARF_CB_OK;
    };
    if (is_new) dwarf_getfuncs(&unit, add, &index->second, 0);
    return index->second.at(address);
  }

  void for_each_symbol(const auto& visit) const {
    for (int index = dwfl_module_getsymtab(module); --index > 0;) {
      GElf_Sym symbol{};
      GElf_Addr address = 0;
      const char* name = dwfl_module_getsym_info(module, index, &symbol, &address, nullptr, nullptr, nullptr);
      if (name != nullptr && symbol.st_shndx != SHN_UNDEF) visit(std::string_view(name), address, symbol);
    }
  }

  /// libdw's own search goes through all symbols each time.
  void index_symbols() {
    for_each_symbol([&](std::string_view name, GElf_Addr address, const GElf_Sym& symbol) {
      if (symbol.st_size > 0 && GELF_ST_TYPE(symbol.st_info) != STT_TLS &&
          GELF_ST_TYPE(symbol.st_info) != STT_OBJECT)
        symbols.push_back({address, address + symbol.st_size, name.substr(0, name.find_first_of("@."))});
    });
    // Of several names for one function, the shortest is the one that programs use.
    std::ranges::sort(symbols, std::greater{},
                      [](const Symbol& one) { return std::tuple(one.begin, ~one.name.size(), one.name); });
  }

  [[nodiscard]] std::string symbol_at(std::uint64_t offset) {
    if (symbols.empty()) index_symbols();
    const auto symbol = std::ranges::lower_bound(symbols, offset, std::greater{}, &Symbol::begin);
    // In a stripped file the nearest symbol is another function's.
    return symbol != symbols.end() && offset < symbol->end ? std::string(symbol->name) : "";
  }
};

DebugInfo::DebugInfo(const std::string& path, const std::string& build_id, bool wants_lines)
    : state_(new State{{dwfl_begin(wants_lines ? &with_debug_files : &without_debug_files), dwfl_end}}) {
  std::error_code ignored;
  Dwfl* session = state_->session.get();
  if (session == nullptr || !fs::is_regular_file(path, ignored)) return;
  Dwfl_Module* module = dwfl_report_elf(session, path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session, nullptr, nullptr);
  const unsigned char* id = nullptr;
  GElf_Addr place = 0;
  if (module == nullptr || dwfl_module_getelf(module, &place) == nullptr) return;
  const int length = dwfl_module_build_id(module, &id, &place);
  if (!build_id.empty() &&
      (length <= 0 || build_id != std::string_view(reinterpret_cast<const char*>(id), length)))
    return;
  state_->module = module;
  for (Dwarf_Die* unit = nullptr;
       wants_lines && (unit = dwfl_module_nextcu(module, unit, &state_->bias)) != nullptr;)
    state_->units.add(*unit);
}

DebugInfo::~DebugInfo() = default;

CallerRule DebugInfo::caller_rule_at(std::uint64_t offset) {
  for (const auto tables_of : {dwfl_module_eh_cfi, dwfl_module_dwarf_cfi}) {
    Dwarf_Addr bias = 0;
    Dwarf_CFI* tables = state_->module != nullptr ? tables_of(state_->module, &bias) : nullptr;
    Dwarf_Frame* frame = nullptr;
    if (tables == nullptr || dwarf_cfi_addrframe(tables, offset - bias, &frame) != 0) continue;
    const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
    return {frame, code_before(state_->module, offset)};
  }
  return {};
}

std::optional<std::uint64_t> DebugInfo::offset_of_byte(std::uint64_t position) const {
  GElf_Addr bias = 0;
  Elf* file = state_->module != nullptr ? dwfl_module_getelf(state_->module, &bias) : nullptr;
  GElf_Phdr segment{};
  for (int index = 0; file != nullptr && gelf_getphdr(file, index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD && position - segment.p_offset < segment.p_filesz)
      return position - segment.p_offset + segment.p_vaddr + bias;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> DebugInfo::offset_of_symbol(std::string_view name) const {
  std::optional<std::uint64_t> found;
  if (state_->module == nullptr) return found;
  state_->for_each_symbol([&](std::string_view other, GElf_Addr address, const GElf_Sym& /*symbol*/) {
    if (other == name) found = address;
  });
  return found;
}

std::vector<Frame> DebugInfo::frames_at(std::uint64_t offset) {
  if (state_->module == nullptr) return {{}};
  const std::string symbol = state_->symbol_at(offset);
  const Dwarf_Addr address = offset - state_->bias;
  std::optional<Dwarf_Die> unit = state_->units.at(address);
  Dwarf_Line* row = unit ? dwarf_getsrc_die(&*unit, address) : nullptr;
  if (!unit || row == nullptr) return {{symbol}};

  const fs::path folder = text_of(*unit, DW_AT_comp_dir);
  const auto frame_in = [&](const char* file, auto line) {
    return Frame{"", file != nullptr ? (folder / file).lexically_normal().string() : "",
                 static_cast<std::uint32_t>(line)};
  };
  int line = 0;
  dwarf_lineno(row, &line);
  std::vector frames{frame_in(dwarf_linesrc(row, nullptr, nullptr), line)};
  Dwarf_Die whole_unit = with_functions(*unit);
  const std::optional<Dwarf_Die> function = state_->function_at(whole_unit, address);
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&*unit, &files, nullptr);
  const std::vector<Dwarf_Die> inlined = function ? inlined_at(*function, address) : std::vector<Dwarf_Die>{};
  for (const Dwarf_Die& entry : std::views::reverse(inlined)) {
    frames.back().function = function_of(entry);
    frames.push_back(frame_in(dwarf_filesrc(files, number_of(entry, DW_AT_call_file), nullptr, nullptr),
                              number_of(entry, DW_AT_call_line)));
  }
  // For a function that only its own file can see, only the symbol has the namespace.
  frames.back().function = symbol.empty() && function ? function_of(*function) : symbol;
  return frames;
}

}  // namespace cltare
