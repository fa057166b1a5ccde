#include "core/layer/native_stacks.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include "core/layer/mapped_files.h"
#include "core/layer/python_stacks.h"

namespace cltare::layer {
namespace {

constexpr std::size_t most_nodes = 32'768;
/// Unloading a library and loading another takes longer than this.
constexpr Nanos quickest_reload = 20 * microsecond;

template <class Value>
Value* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<Value*>(address);  // NOLINT(performance-no-int-to-ptr): the unwinder gives numbers.
}

/// It takes no lock, so it can't leave one held in the child of a fork. The name is null for no object.
dl_find_object object_at(std::uintptr_t address) {
  dl_find_object object;  // NOLINT(cppcoreguidelines-pro-type-member-init): it is filled in next.
  if (_dl_find_object(pointer_to<void>(address), &object) != 0) object.dlfo_link_map = nullptr;
  return object;
}

bool is_same(const Module& module, const dl_find_object& object) {
  const link_map* map = object.dlfo_link_map;
  return map != nullptr && map->l_addr == module.bias && object.dlfo_map_end == module.end &&
         std::hash<std::string_view>{}(map->l_name) == module.name_hash &&
         (module.id_place == nullptr || std::memcmp(module.id_place, &module.id_start, 8) == 0);
}

std::string_view build_id_in(const dl_phdr_info& object, const ElfW(Phdr) & segment) {
  const auto padded = [&](std::size_t size) {
    const std::size_t unit = segment.p_align == 8 ? 8 : 4;
    return (size + unit - 1) / unit * unit;
  };
  const std::uintptr_t end = object.dlpi_addr + segment.p_vaddr + segment.p_memsz;
  for (std::uintptr_t at = end - segment.p_memsz; at + sizeof(ElfW(Nhdr)) <= end;) {
    const ElfW(Nhdr)& note = *pointer_to<const ElfW(Nhdr)>(at);
    const std::uintptr_t content = padded(at + sizeof note + note.n_namesz);
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
        content + note.n_descsz <= end)
      return {pointer_to<const char>(content), note.n_descsz};
    at = padded(content + note.n_descsz);
  }
  return {};
}

/// In the loaded object itself. Empty if it has none.
std::string_view build_id_of(const link_map& map) {
  using Search = std::pair<const link_map&, std::string_view>;
  Search search{map, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
        auto& [wanted, id] = *static_cast<Search*>(data);
        if (object->dlpi_name != wanted.l_name || object->dlpi_addr != wanted.l_addr) return 0;
        for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (segment.p_type == PT_NOTE && id.empty()) id = build_id_in(*object, segment);
        }
        return 1;
      },
      &search);
  return search.second;
}

/// The layer and the loader, also under the names that Python's wheels give it.
bool passes_calls_on(const link_map& map) {
  const std::string_view path = map.l_name;
  return map.l_ld == _DYNAMIC || path.substr(path.rfind('/') + 1).starts_with("libOpenCL");
}

struct Unwound {
  std::uintptr_t from = 0;
  std::size_t size = 0;
  std::array<std::uintptr_t, NativeStacks::most_frames> addresses{};
  std::array<const std::uintptr_t*, NativeStacks::most_frames> places{};
};

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* data) {
  Unwound& unwound = *static_cast<Unwound*>(data);
  const std::uintptr_t frame = _Unwind_GetCFA(context);
  if (unwound.size == 0 && frame < unwound.from) return _URC_NO_REASON;
  if (_Unwind_GetIP(context) == 0) return _URC_END_OF_STACK;
  unwound.addresses[unwound.size] = _Unwind_GetIP(context);
  unwound.places[unwound.size] = pointer_to<const std::uintptr_t>(frame) - 1;
  return ++unwound.size < NativeStacks::most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

const NativeStack& NativeStacks::capture(pool::Writer& writer, Nanos now) {
  const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
  NativeStack* stack = look_up(frame);
  if (stack != nullptr && now - stack->checked >= quickest_reload) {
    // The thread is inside each of these, so none can be unloaded meanwhile.
    if (std::ranges::all_of(stack->modules,
                            [](const Module* one) { return is_same(*one, object_at(one->inside)); })) {
      stack->checked = now;
    } else {
      stack = nullptr;
      forget_places();
    }
  }
  if (stack == nullptr) {
    stack = &unwind(frame, writer, now);
    stack->checked = now;
  }
  return *stack;
}

void NativeStacks::forget_places() {
  root_ = {};
  children_.clear();
}

NativeStack* NativeStacks::look_up(std::uintptr_t frame) {
  Node* node = &root_;
  for (std::uintptr_t value = frame;; value = *node->next_place) {
    if (node->latest_child == nullptr || node->latest_value != value) {
      const auto child = children_.find({node, value});
      if (child == children_.end()) return nullptr;
      node->latest_value = value;
      node->latest_child = &child->second;
    }
    node = node->latest_child;
    if (node->next_place == nullptr) return node->stack;
  }
}

NativeStack& NativeStacks::unwind(std::uintptr_t frame, pool::Writer& writer, Nanos now) {
  if (children_.size() + stacks_.size() > most_nodes) {
    forget_places();
    stacks_.clear();
  }
  Unwound unwound{frame};
  _Unwind_Backtrace(add_frame, &unwound);
  const auto addresses = std::span(unwound.addresses).first(unwound.size);
  const auto places = std::span(unwound.places).first(unwound.size);
  NativeStack& stack = intern(addresses, writer, now);
  if (!std::ranges::equal(places, addresses, {}, [](const std::uintptr_t* place) { return *place; }))
    return stack;
  Node* node = &children_[{&root_, frame}];
  for (const std::uintptr_t* place : places) {
    // Frames that vary in size can put other callers behind the same inner ones.
    if (node->next_place != nullptr && node->next_place != place) {
      forget_places();
      return stack;
    }
    node->next_place = place;
    node = &children_[{node, *place}];
  }
  *node = {.stack = &stack};
  return stack;
}

NativeStack& NativeStacks::intern(std::span<const std::uintptr_t> addresses, pool::Writer& writer,
                                  Nanos now) {
  const link_map* interpreter = object_at(python_code_address()).dlfo_link_map;
  NativeStack stack;
  for (const std::uintptr_t returns_to : addresses) {
    const std::uintptr_t address = returns_to - 1;  // The next instruction can belong to another line.
    const link_map* map = object_at(address).dlfo_link_map;
    if (stack.frames.empty() && map != nullptr && passes_calls_on(*map)) continue;
    if (stack.inside_python == stack.frames.size() && (map == nullptr || map != interpreter))
      ++stack.inside_python;
    const Module* module = module_at(address, writer, now);
    const pool::NativeFrame frame{module != nullptr ? module->number & 0xFFFFU : 0,
                                  (address - (module != nullptr ? module->bias : 0)) & 0xFFFF'FFFF'FFFFU};
    stack.frames.push_back(frame);
    stack.hash = mixed(stack.hash, std::bit_cast<std::uint64_t>(frame));
    if (module != nullptr && std::ranges::count(stack.modules, module) == 0) stack.modules.push_back(module);
  }
  return stacks_.try_emplace(stack.hash, stack).first->second;
}

const Module* NativeStacks::module_at(std::uintptr_t address, pool::Writer& writer, Nanos now) {
  const dl_find_object object = object_at(address);
  if (object.dlfo_link_map == nullptr) return nullptr;
  const auto known = std::ranges::find_if(modules_, [&](const Module& one) { return is_same(one, object); });
  if (known != modules_.end()) return &*known;
  if (modules_.size() == UINT16_MAX) return nullptr;

  const link_map& map = *object.dlfo_link_map;
  Module& module =
      modules_.emplace_back(Module{static_cast<std::uint32_t>(modules_.size() + 1), map.l_addr, address,
                                   object.dlfo_map_end, std::hash<std::string_view>{}(map.l_name)});
  const std::string_view id = build_id_of(map);
  // Only the first page is sure to be readable in whatever library takes this one's place.
  constexpr std::size_t page = 4096;
  if (id.size() >= 8 &&
      static_cast<std::size_t>(id.data() - static_cast<char*>(object.dlfo_map_start)) < page - 8) {
    module.id_place = id.data();
    std::memcpy(&module.id_start, id.data(), 8);
  }
  std::vector<char> room(longest_mapping);
  const std::string_view path =
      map.l_name[0] == '/' ? map.l_name : path_mapped_at(address, room).value_or("");
  writer.write({.type = pool::Type::module, .begin = now, .end = now},
               pool::Body()
                   .add(std::uint64_t{module.number})
                   .add_text(id)
                   .add_text(path, pool::Body::longest_text)
                   .words());
  return &module;
}

}  // namespace cltare::layer
