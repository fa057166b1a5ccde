#include "core/layer/call_stacks.h"

#include <new>

namespace cltare::layer {

std::uint32_t CallStacks::number_of_current(Nanos now) try {
  StackFrames<PythonFrame>& python = python_.walk();
  // Python's own frames say more than the interpreter's.
  StackFrames<NativeFrame>& native = native_.walk(now, !python.frames.empty());
  const std::size_t hash = hash_combine(native.hash(), python.hash());
  Recent& recent = recent_[hash % recent_.size()];
  if (recent.number == 0 || recent.hash != hash) recent = {hash, number_of_folded(native, python, now)};
  return recent.number;
} catch (const std::bad_alloc&) {
  return 0;
}

std::uint32_t CallStacks::number_of_folded(StackFrames<NativeFrame>& native, StackFrames<PythonFrame>& python,
                                           Nanos now) {
  constexpr std::size_t most_remembered = 65'536;
  native.fold_recursion();
  python.fold_recursion();
  const std::size_t hash = hash_combine(native.hash(), python.hash());
  if (const auto known = numbers_.find(hash); known != numbers_.end()) return known->second;
  spare_.run([&] {
    python_.write_frames(writer_, now);
    const bool is_cut = python.frames.empty() ? native.is_cut : python.is_cut;
    pool::Body& body = writer_.new_body().add(
        pool::StackHead{++count_, static_cast<std::uint16_t>(python.frames.size()), is_cut});
    for (const NativeFrame& frame : native.frames) body.add(frame.key);
    writer_.write({.type = pool::Type::stack, .begin = now, .end = now}, body.words());
    if (numbers_.size() >= most_remembered) numbers_.clear();
    numbers_[hash] = count_;
  });
  return count_;
}

}  // namespace cltare::layer
