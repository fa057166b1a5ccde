// The two functions through which a program fetches others.
#include "core/layer/fetched_functions.h"

#include "core/layer/altered_queues.h"
#include "core/layer/queries.h"

namespace cltare::layer {
namespace {

ApiFunction function_named(std::string_view name) {
#define CLTARE_NAME(name, ...) std::string_view(#name),
  static constexpr std::array names{CLTARE_ALL_FUNCTIONS(CLTARE_NAME)};
  return static_cast<ApiFunction>(std::ranges::find(names, name) - names.begin());
}

/// Going by OpenCL's names. The clCommand... functions only fill a command buffer, whose launch is traced.
bool may_do_work(std::string_view name) {
  constexpr std::array idle{"clGet",     "clSet",    "clRetain", "clRelease",
                            "clCommand", "clUpdate", "clIcd",    "clCreateSemaphore"};
  return std::ranges::none_of(idle, [&](const char* verb) { return name.starts_with(verb); });
}

/// The extension changed while it was provisional. Those of its functions that the layer wraps were the same
/// from 0.9.0 to 1.0, and nothing is known about other versions.
bool has_known_command_buffers(cl_platform_id platform) {
  bool is_offered = false;
  for (cl_device_id device : devices_of(platform)) {
    for (const cl_name_version& extension :
         query_list<cl_name_version>(below.clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
      if (std::string_view(extension.name) != "cl_khr_command_buffer") continue;
      if (extension.version < CL_MAKE_VERSION(0, 9, 0) || extension.version >= CL_MAKE_VERSION(1, 1, 0))
        return false;
      is_offered = true;
    }
  }
  return is_offered;
}

/// Hands out functions that note their first call, and pass on whatever they were given. A program may fetch
/// every function that a driver has, and call none.
class UnknownFunctions {
 public:
  /// Null if there is none left.
  static void* wrap(void* real, std::string_view name) {
    static constexpr auto wrappers = []<std::size_t... Indexes>(std::index_sequence<Indexes...>) {
      return std::array{&wrapper<Indexes>...};
    }(std::make_index_sequence<most>());
    for (std::size_t index = 0; index < most; ++index) {
      Entry& entry = entries[index];
      void* known = nullptr;
      if (entry.real.compare_exchange_strong(known, real))
        name.copy(entry.name.data(), entry.name.size() - 1);
      if (known == nullptr || known == real) return reinterpret_cast<void*>(wrappers[index]);
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t most = 128;
  struct Entry {
    std::atomic<void*> real;
    std::atomic<bool> was_called;
    std::array<char, 96> name;
  };
  static inline std::array<Entry, most> entries;

  // OpenCL's functions take only integers and pointers, each in a register or a word of the stack. So one
  // that takes more than any of them can pass on the arguments of all.
  using Word = std::uintptr_t;
#define CLTARE_WORDS(T) \
  T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o, T p, T q, T r
  template <std::size_t Index>
  static Word wrapper(CLTARE_WORDS(Word)) {
    return reinterpret_cast<Word (*)(CLTARE_WORDS(Word))>(note_call(entries[Index]))(CLTARE_WORDS());
  }
#undef CLTARE_WORDS

  [[gnu::noinline]] static void* note_call(Entry& entry) {
    Journal* journal = Journal::of_this_thread();
    if (journal != nullptr && !entry.was_called.exchange(true)) {
      const std::string_view name(entry.name.data());
      const Nanos now = journal->now();
      journal->write_parts({.type = pool::Type::untraced, .begin = now, .end = now}, name);
    }
    return entry.real;
  }
};

/// It traces the function only if its signature is certain. `platform` may be null.
void* wrapper_for(const TimedCall& call, cl_platform_id platform, std::string_view name, void* real) {
  const ApiFunction function = function_named(name);
  if (function != ApiFunction::unlisted) {
    const auto make_wrapper = wrapper_makers[static_cast<std::size_t>(function)];
    if (make_wrapper == nullptr) return real;  // The loader dispatches it, through this layer.
    const bool is_versioned =
        name.find("CommandBuffer") != std::string_view::npos || name.starts_with("clCommand");
    const bool is_certain = !is_versioned || (platform != nullptr && has_known_command_buffers(platform));
    if (void* wrapper = is_certain ? make_wrapper(real) : nullptr) return wrapper;
  }
  if (name.starts_with("clCreate") && name.find("Queue") != std::string_view::npos) expect_unknown_queues();
  if (!may_do_work(name)) return real;
  if (void* wrapper = UnknownFunctions::wrap(real, name)) return wrapper;
  call.write(pool::Type::untraced, name);
  return real;
}

void* hand_out(const TimedCall& call, cl_platform_id platform, const char* name, void* real) {
  call.write();
  if (real != nullptr && name != nullptr)
    call.follow_with_questions([&] { real = wrapper_for(call, platform, name, real); });
  return real;
}

}  // namespace

void hook_fetching() {
  CLTARE_SLOT(clGetExtensionFunctionAddress)::install([](auto real, const char* name) {
    TimedCall call(ApiFunction::clGetExtensionFunctionAddress);
    return hand_out(call, nullptr, name, call.run(real, name));
  });
  CLTARE_SLOT(clGetExtensionFunctionAddressForPlatform)::install(
      [](auto real, cl_platform_id platform, const char* name) {
        TimedCall call(ApiFunction::clGetExtensionFunctionAddressForPlatform);
        return hand_out(call, platform, name, call.run(real, platform, name));
      });
}

}  // namespace cltare::layer
