#include "core/layer/loaded_modules.h"

#include <dlfcn.h>
#include <link.h>

#include <string>
#include <vector>

#include "core/layer/mapped_files.h"
#include "core/layer/python_stacks.h"
#include "core/model/text.h"

namespace cltare::layer {
namespace {

struct LoadedObject {
  const link_map* map = nullptr;  ///< Null for no object.
  std::uintptr_t start = 0;
  const void* end = nullptr;
  std::uintptr_t eh_frame_hdr = 0;
};

/// It takes no lock, so it can't leave one held in the child of a fork.
[[gnu::noinline]] LoadedObject object_at(std::uintptr_t address) {
  dl_find_object object;  // NOLINT(cppcoreguidelines-pro-type-member-init): it is filled in next.
  if (_dl_find_object(pointer_to<void>(address), &object) != 0) return {};
  return {object.dlfo_link_map, reinterpret_cast<std::uintptr_t>(object.dlfo_map_start), object.dlfo_map_end,
          reinterpret_cast<std::uintptr_t>(object.dlfo_eh_frame)};
}

/// Where it lies in the object that begins at `start`, and its size. Both are 0 if there is none.
[[gnu::noinline]] std::pair<std::uintptr_t, std::size_t> find_build_id(ForeignMemory& memory,
                                                                       std::uintptr_t start,
                                                                       std::uintptr_t bias) {
  using Header = ElfW(Ehdr);
  if (memory.read<std::array<char, SELFMAG>>(start) != std::array{'\177', 'E', 'L', 'F'}) return {};
  const std::uintptr_t segments =
      start + memory.read<ElfW(Off)>(start + offsetof(Header, e_phoff)).value_or(0);
  const std::size_t count = memory.read<ElfW(Half)>(start + offsetof(Header, e_phnum)).value_or(0);
  for (std::size_t index = 0; index < count; ++index) {
    const auto segment = memory.read<ElfW(Phdr)>(segments + index * sizeof(ElfW(Phdr)));
    if (!segment) break;
    const std::size_t unit = segment->p_align == 8 ? 8 : 4;
    const auto padded = [&](std::uintptr_t address) { return (address + unit - 1) / unit * unit; };
    const std::uintptr_t end = bias + segment->p_vaddr + segment->p_memsz;
    for (std::uintptr_t at = bias + segment->p_vaddr; segment->p_type == PT_NOTE && at < end;) {
      const auto note = memory.read<ElfW(Nhdr)>(at);
      if (!note) break;
      const std::uintptr_t content = padded(at + sizeof *note + note->n_namesz);
      if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU)
        return {content, std::min<std::size_t>(note->n_descsz, pool::Body::longest_name)};
      at = padded(content + note->n_descsz);
    }
  }
  return {};
}

/// The layer and the loader, also under the names that Python's wheels give it.
bool passes_calls_on(const link_map& map) {
  const std::string_view path = map.l_name;
  return map.l_ld == _DYNAMIC || base_name(path).starts_with("libOpenCL");
}

}  // namespace

bool LoadedModules::check(Module* module, std::uintptr_t address, Nanos now) {
  const LoadedObject object = object_at(address);
  if (module == nullptr || object.map == nullptr) return module == nullptr && object.map == nullptr;
  // The thread is inside the object, so that can't be unloaded meanwhile.
  const bool is_same =
      object.map->l_addr == module->bias && object.end == module->end &&
      object.eh_frame_hdr == module->eh_frame_hdr &&
      std::hash<std::string_view>{}(object.map->l_name) == module->name_hash &&
      (module->build_id_address == 0 ||
       (memory_.is_readable(module->build_id_address, 8) &&
        std::memcmp(pointer_to<void>(module->build_id_address), &module->build_id_prefix, 8) == 0));
  if (is_same) module->checked = now;
  return is_same;
}

Module* LoadedModules::at(std::uintptr_t address, Nanos now) {
  const LoadedObject object = object_at(address);
  if (object.map == nullptr) return nullptr;
  for (Module& known : modules_) {
    if (known.end == object.end && check(&known, address, now)) return &known;
  }
  if (modules_.size() == UINT16_MAX) return nullptr;
  Module& module = modules_.emplace_back();
  module.number = static_cast<std::uint32_t>(modules_.size());
  module.bias = object.map->l_addr;
  module.eh_frame_hdr = object.eh_frame_hdr;
  module.passes_calls_on = passes_calls_on(*object.map);
  module.is_python = object_at(python_code_address()).map == object.map;
  module.checked = now;
  module.end = object.end;
  module.name_hash = std::hash<std::string_view>{}(object.map->l_name);
  describe(module, address, object.start, object.map->l_name, now);
  return &module;
}

void LoadedModules::describe(Module& module, std::uintptr_t address, std::uintptr_t start, const char* name,
                             Nanos now) {
  const auto [build_id_address, build_id_size] = find_build_id(memory_, start, module.bias);
  std::vector<char> room(build_id_size + longest_mapping);
  const std::string_view id(room.data(),
                            copy_foreign(room.data(), build_id_address, build_id_size) ? build_id_size : 0);
  // Only the first page is sure to be readable in whatever library takes this one's place.
  constexpr std::size_t page = 4096;
  if (id.size() >= 8 && build_id_address - start < page - 8) {
    module.build_id_address = build_id_address;
    std::memcpy(&module.build_id_prefix, id.data(), 8);
  }
  // The program itself has no name there. Each thread asks for its path, and the maps grow with the threads.
  static std::atomic<const std::string*> programs_path = nullptr;
  std::string_view path = name[0] == '\0' && programs_path != nullptr ? programs_path.load()->c_str() : name;
  if (!path.starts_with('/')) {
    path = path_mapped_at(address, std::span(room).subspan(build_id_size)).value_or("");
    if (name[0] == '\0' && !path.empty()) programs_path = new std::string(path);
  }
  writer_.write_parts({.type = pool::Type::module, .begin = now, .end = now}, std::uint64_t{module.number},
                      id, path);
}

}  // namespace cltare::layer
