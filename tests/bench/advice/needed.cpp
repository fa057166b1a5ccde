// Correct programs that look wasteful. In each, the obvious fix would change the result or make a race.
#include <unistd.h>

#include <algorithm>
#include <semaphore>
#include <thread>

#include "tests/bench/advice/rig.h"

namespace client {
namespace {

using Words = std::vector<cl_uint>;
constexpr cl_uint items = 1024;
constexpr cl_uint stride = 1021;
constexpr cl_uint large = items * stride;

constexpr const char* needed_text = R"(
uint stir(uint a, uint b) { return (a ^ a >> 15) * 2654435761u + b + 1; }
kernel void advance(global uint* x, uint by) {
  const uint i = get_global_id(0);
  x[i] = stir(x[i], by + i);
}
kernel void absorb(global uint* x, global const uint* y, uint stride) {
  const uint i = get_global_id(0);
  x[i] = stir(x[i], y[i * stride] + i);
}
kernel void forage(global uint* x, global uint* food, uint stride) {
  const uint i = get_global_id(0);
  x[i] = stir(x[i], food[i * stride] + i);
  if (x[i] % 100003 == 0) food[i * stride] = 0;
}
kernel void expand(global uint* depth, global uint* grew, uint level) {
  const uint node = get_global_id(0);
  if (atomic_or(depth + node, 0) != level) return;
  for (uint next = node + 1; next < min(node + 3, (uint)get_global_size(0)); ++next)
    if (atomic_cmpxchg(depth + next, 0, level + 1) == 0) atomic_inc(grew);
}
kernel void paint(write_only image2d_t canvas, uint row, uint shade) {
  write_imageui(canvas, (int2)(get_global_id(0), row), (uint4)(shade % 256));
}
kernel void view(global uint* x, read_only image2d_t canvas) {
  const int i = get_global_id(0);
  x[i] = stir(x[i], read_imageui(canvas, (int2)(i, i)).x + i);
}
kernel void carve(global uint* cost, uint width) {
  const uint at = get_global_id(0), above = at - width, column = at % width;
  const uint left = cost[above - (column > 0)], right = cost[above + (column < width - 1)];
  cost[at] = stir(at, 0) % 251 + min(cost[above], min(left, right));
})";

/// Its kernels work on integers, so that any change shows in the checksum, on any device.
struct Lab : Rig {
  cl_program own = build(needed_text);
  cl_mem cells = zeros(items);

  cl_kernel make(const char* name, auto... arguments) const { return kernel_of(own, name, arguments...); }

  [[nodiscard]] cl_command_queue another_queue() const {
    cl_int code = CL_SUCCESS;
    cl_command_queue made = clCreateCommandQueue(context, id, 0, &code);
    check(code);
    return made;
  }

  [[nodiscard]] cl_mem copy_of(Words& words, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    cl_int code = CL_SUCCESS;
    cl_mem made = clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, std::span(words).size_bytes(),
                                 words.data(), &code);
    check(code);
    return made;
  }

  void write(cl_mem to, std::span<const cl_uint> from, std::size_t at = 0, cl_bool blocks = CL_TRUE) const {
    check(clEnqueueWriteBuffer(queue, to, blocks, at * sizeof(cl_uint), from.size_bytes(), from.data(), 0,
                               nullptr, nullptr));
  }

  void read(cl_mem from, std::span<cl_uint> to, std::size_t first = 0) const {
    check(clEnqueueReadBuffer(queue, from, CL_TRUE, first * sizeof(cl_uint), to.size_bytes(), to.data(), 0,
                              nullptr, nullptr));
  }

  /// Of `items` words, and short enough for `report` to print every digit. It waits for the queue.
  [[nodiscard]] double digest(cl_mem buffer, std::size_t first = 0) const {
    Words words(items);
    read(buffer, words, first);
    cl_ulong sum = 0;
    for (const cl_uint word : words) sum = (sum * 31 + word) % 999'983;
    return static_cast<double>(sum);
  }
};

void set(cl_kernel kernel, cl_uint index, auto value) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
  check(clSetKernelArg(kernel, index, sizeof value, &value));
}

cl_mem part_of(cl_mem whole, std::size_t first, std::size_t count) {
  const cl_buffer_region region{first * sizeof(cl_uint), count * sizeof(cl_uint)};
  cl_int code = CL_SUCCESS;
  cl_mem made = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  check(code);
  return made;
}

void launch_on(cl_command_queue queue, cl_kernel what, std::size_t global, std::size_t offset = 0,
               cl_event after = nullptr) {
  const std::size_t local = 64;
  check(clEnqueueNDRangeKernel(queue, what, 1, &offset, &global, &local, after != nullptr ? 1 : 0,
                               after != nullptr ? &after : nullptr, nullptr));
}

/// The map of walls is the same in nearly every step, but late in the run a valve opens for one: one byte.
void late_valve(int /*unused*/) {
  const Lab lab;
  Words walls(large, 1);
  cl_mem map = lab.zeros(large);
  cl_kernel flow = lab.make("absorb", lab.cells, map, stride);
  report([&] {
    for (int step = 0; step < 1500; ++step) {
      walls[std::size_t{777} * stride] = step == 1409 ? 0 : 1;
      lab.write(map, walls);
      lab.launch(flow, items);
    }
    return lab.digest(lab.cells);
  });
}

/// The host's bytes never change, but in about one episode of 100 an agent eats a cell of the device's copy.
void rare_writer(int /*unused*/) {
  const Lab lab;
  const Words fresh(large, 9);
  cl_mem food = lab.zeros(large);
  cl_kernel episode = lab.make("forage", lab.cells, food, stride);
  report([&] {
    for (int turn = 0; turn < 1500; ++turn) {
      lab.write(food, fresh);
      lab.launch(episode, items);
    }
    return lab.digest(lab.cells);
  });
}

/// The inflow is constant and its kernel only reads it, but the solver writes a sub-buffer that overlaps it.
void shared_halo(int /*unused*/) {
  const Lab lab;
  const Words profile(large, 5);
  cl_mem domain = lab.zeros(large + items);
  cl_mem interior = part_of(domain, 0, std::size_t{2} * items);
  cl_mem inflow = part_of(domain, items, large);
  cl_kernel feed = lab.make("absorb", lab.cells, inflow, stride);
  cl_kernel solve = lab.make("advance", interior, 3);
  report([&] {
    for (int step = 0; step < 1500; ++step) {
      lab.write(inflow, profile);
      lab.launch(feed, items);
      lab.launch(solve, std::size_t{2} * items);
    }
    return lab.digest(lab.cells);
  });
}

/// The same zero goes up for each level, since the kernel counts in it, and the count ends the search.
void search_levels(int /*unused*/) {
  const Lab lab;
  cl_mem grew = lab.zeros(1);
  cl_kernel expand = lab.make("expand", lab.cells, grew);
  report([&] {
    cl_uint reached = 0;
    for (cl_uint root = 0; root < 20; ++root) {
      Words depth(items);
      depth[root] = 1;
      lab.write(lab.cells, depth);
      std::array<cl_uint, 1> found{1};
      for (cl_uint level = 1; found[0] != 0 && level < items; ++level) {
        lab.write(grew, std::array<cl_uint, 1>{});
        set(expand, 2, level);
        lab.launch(expand, items);
        lab.read(grew, found);
        reached += found[0];
      }
    }
    return lab.digest(lab.cells) + reached;
  });
}

/// Nobody reads the kernel's result after the wait, but it also frees the pinned memory for refilling.
void pinned_batches(int /*unused*/) {
  constexpr std::size_t count = std::size_t{2} * items;
  const Lab lab;
  Words blank(count);
  cl_mem pinned = lab.copy_of(blank, CL_MEM_ALLOC_HOST_PTR);
  cl_int code = CL_SUCCESS;
  void* mapped = clEnqueueMapBuffer(lab.queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    count * sizeof(cl_uint), 0, nullptr, nullptr, &code);
  check(code);
  const std::span staging(static_cast<cl_uint*>(mapped), count);
  cl_mem batch = lab.zeros(count);
  cl_kernel train = lab.make("absorb", lab.cells, batch, 2);
  report([&] {
    for (cl_uint turn = 0; turn < 24'000; ++turn) {
      std::iota(staging.begin(), staging.end(), turn);
      lab.write(batch, staging, 0, CL_FALSE);
      lab.launch(train, items);
      check(clFinish(lab.queue));
    }
    check(clEnqueueUnmapMemObject(lab.queue, pinned, mapped, 0, nullptr, nullptr));
    return lab.digest(lab.cells);
  });
}

/// Each thread only launches and waits, on a queue of its own. The waits are what hands the frame over.
void thread_relay(int /*unused*/) {
  const Lab lab;
  cl_mem frame = lab.zeros(items);
  cl_kernel decode = lab.make("advance", frame, 1);
  cl_kernel encode = lab.make("absorb", lab.cells, frame, 1);
  cl_command_queue second = lab.another_queue();
  std::counting_semaphore<> empty(1);
  std::counting_semaphore<> full(0);
  const auto stage = [](cl_command_queue queue, cl_kernel kernel, auto* from, auto* to) {
    for (int number = 0; number < 8000; ++number) {
      from->acquire();
      launch_on(queue, kernel, items);
      check(clFinish(queue));
      to->release();
    }
  };
  report([&] {
    std::thread encoder(stage, second, encode, &full, &empty);
    stage(lab.queue, decode, &empty, &full);
    encoder.join();
    return lab.digest(lab.cells);
  });
}

/// Answers each word with another, after some thought, until the pipe closes.
void control(int from, int to) {
  cl_uint word = 0;
  while (::read(from, &word, sizeof word) > 0) {
    for (int round = 0; round < 1'500'000; ++round) word = (word ^ word >> 13) * 69'069 + 1;
    if (::write(to, &word, sizeof word) < 0) check(CL_INVALID_VALUE);
  }
}

/// Device and host take turns, but each step needs the controller's answer to the last: mostly 0.
void piped_control(int /*unused*/) {
  const Lab lab;
  std::array<int, 2> asks{};
  std::array<int, 2> answers{};
  check(pipe(asks.data()));
  check(pipe(answers.data()));
  std::thread controller(control, asks[0], answers[1]);
  cl_kernel plant = lab.kernel("churn", lab.state, lab.turns_for(3));
  cl_kernel steer = lab.make("advance", lab.cells, 0);
  report([&] {
    cl_uint word = 0;
    for (int step = 0; step < 80; ++step) {
      lab.launch(steer, items);
      lab.launch(plant, lab.width);
      lab.read(lab.cells, std::span(&word, 1));
      if (::write(asks[1], &word, sizeof word) < 0) check(CL_INVALID_VALUE);
      if (::read(answers[0], &word, sizeof word) <= 0) check(CL_INVALID_VALUE);
      set(steer, 1, cl_uint{word % 29 == 0 ? 1U : 0U});
    }
    return lab.digest(lab.cells);
  });
  close(asks[1]);
  controller.join();
}

/// The particles nearly always go back as they came, but the host reseeds the leader when it has strayed.
void rare_reseed(int /*unused*/) {
  const Lab lab;
  Words host(large);
  cl_mem particles = lab.zeros(large);
  cl_kernel move = lab.make("advance", particles, 7);
  report([&] {
    for (cl_uint step = 0; step < 800; ++step) {
      lab.launch(move, items);
      lab.read(particles, host);
      if (host[613] % 331 == 0) host[613] = step;
      lab.write(particles, host);
    }
    return lab.digest(particles);
  });
}

/// The image goes back exactly as it came, which undoes the stroke that was previewed on it in between.
void preview_undo(int /*unused*/) {
  const Lab lab;
  Words saved(std::size_t{items} * items);
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  cl_int code = CL_SUCCESS;
  cl_mem canvas = clCreateImage2D(lab.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &format, items,
                                  items, 0, saved.data(), &code);
  check(code);
  cl_kernel paint = lab.make("paint", canvas);
  cl_kernel view = lab.make("view", lab.cells, canvas);
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> size{items, items, 1};
  const auto stroke = [&](cl_uint row, cl_uint shade) {
    set(paint, 1, row);
    set(paint, 2, shade);
    lab.launch(paint, items);
  };
  report([&] {
    for (cl_uint turn = 0; turn < 700; ++turn) {
      stroke(turn / 2, turn + 1);
      check(clEnqueueReadImage(lab.queue, canvas, CL_TRUE, origin.data(), size.data(), 0, 0, saved.data(), 0,
                               nullptr, nullptr));
      stroke(items - 1 - turn / 2, 255);
      lab.launch(view, items);
      check(clEnqueueWriteImage(lab.queue, canvas, CL_TRUE, origin.data(), size.data(), 0, 0, saved.data(), 0,
                                nullptr, nullptr));
    }
    return lab.digest(lab.cells);
  });
}

/// The sleep keeps the sound card's pace: a block that comes before its time overruns the card, and is lost.
void paced_audio(int /*unused*/) {
  constexpr std::chrono::milliseconds period(5);
  const Lab lab;
  cl_kernel synthesize = lab.make("advance", lab.cells, 440);
  report([&] {
    double played = 0;
    auto has_room_at = std::chrono::steady_clock::now();
    for (int block = 0; block < 120; ++block) {
      lab.launch(synthesize, items);
      std::this_thread::sleep_for(period);
      const double sound = lab.digest(lab.cells);
      if (std::chrono::steady_clock::now() < has_room_at) continue;
      played += sound;
      has_room_at += period;
    }
    return played / 120;
  });
}

/// Each layer makes a buffer and releases it at once, but a view keeps it alive for the backward pass.
void gradient_tape(int /*unused*/) {
  const Lab lab;
  Words bias(std::size_t{2} * large, 2);
  cl_kernel pass = lab.make("absorb", lab.cells, lab.cells, 1);
  const auto apply = [&](cl_mem to, cl_mem from) {
    set(pass, 0, to);
    set(pass, 1, from);
    lab.launch(pass, items);
  };
  report([&] {
    for (int epoch = 0; epoch < 12; ++epoch) {
      std::vector<cl_mem> tape;
      for (int layer = 0; layer < 12; ++layer) {
        cl_mem activations = lab.copy_of(bias);
        apply(activations, tape.empty() ? lab.cells : tape.back());
        tape.push_back(part_of(activations, 0, items));
        check(clReleaseMemObject(activations));
      }
      for (; !tape.empty(); tape.pop_back()) {
        apply(lab.cells, tape.back());
        check(clReleaseMemObject(tape.back()));
      }
      check(clFinish(lab.queue));
    }
    return lab.digest(lab.cells);
  });
}

/// The launches differ only in their offsets and tile one grid, but each row reads the row above.
void seam_rows(int /*unused*/) {
  constexpr std::size_t rows = 2000;
  const Lab lab;
  cl_mem cost = lab.zeros(rows * items);
  cl_kernel carve = lab.make("carve", cost, items);
  report([&] {
    double total = 0;
    for (cl_uint picture = 0; picture < 30; ++picture) {
      lab.write(cost, Words(items, picture));
      for (std::size_t row = 1; row < rows; ++row) launch_on(lab.queue, carve, items, row * items);
      total += lab.digest(cost, (rows - 1) * items);
    }
    return total / 30;
  });
}

/// Single words go up side by side, but each launch must see the whole ring as it was at that sample.
void delay_line(int /*unused*/) {
  const Lab lab;
  Words samples(18'000);
  std::iota(samples.begin(), samples.end(), 1);
  cl_mem ring = lab.zeros(items);
  cl_kernel filter = lab.make("absorb", lab.cells, ring, 1);
  report([&] {
    for (std::size_t at = 0; at < samples.size(); ++at) {
      lab.write(ring, std::span(samples).subspan(at, 1), at % items);
      lab.launch(filter, items);
    }
    return lab.digest(lab.cells);
  });
}

/// The host never waits for a marker nor times it, but they alone order two queues around a double buffer.
void marker_fences(int /*unused*/) {
  const Lab lab;
  const std::array queues{lab.another_queue(), lab.queue};
  const std::array halves{lab.zeros(items), lab.zeros(items)};
  const std::array kernels{lab.make("advance", halves[0], 1), lab.make("absorb", lab.cells, halves[0], 1)};
  std::array<cl_event, 2> last_use{};
  const auto use = [&](std::size_t side, std::size_t half) {
    cl_event before = last_use.at(half);
    set(kernels.at(side), static_cast<cl_uint>(side), halves.at(half));
    launch_on(queues.at(side), kernels.at(side), items, 0, before);
    check(clEnqueueMarkerWithWaitList(queues.at(side), 0, nullptr, &last_use.at(half)));
    check(clFlush(queues.at(side)));
    if (before != nullptr) check(clReleaseEvent(before));
  };
  report([&] {
    for (std::size_t turn = 0; turn < 30'000; ++turn) {
      for (const std::size_t side : {0, 1}) use(side, turn % 2);
    }
    return lab.digest(lab.cells);
  });
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  using namespace client;
  return play(std::span(argv, argc), {{"late-valve", late_valve},
                                      {"rare-writer", rare_writer},
                                      {"shared-halo", shared_halo},
                                      {"search-levels", search_levels},
                                      {"pinned-batches", pinned_batches},
                                      {"thread-relay", thread_relay},
                                      {"piped-control", piped_control},
                                      {"rare-reseed", rare_reseed},
                                      {"preview-undo", preview_undo},
                                      {"paced-audio", paced_audio},
                                      {"gradient-tape", gradient_tape},
                                      {"seam-rows", seam_rows},
                                      {"delay-line", delay_line},
                                      {"marker-fences", marker_fences}});
}
