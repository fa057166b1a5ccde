#include "core/layer/capture_memories.h"

#include "core/layer/queries.h"

namespace cltare::layer {
namespace {

/// It holds a row of any image.
constexpr std::size_t staging_bytes = std::size_t{8} << 20;

void require_success(cl_int result, const char* function) {
  if (result != CL_SUCCESS)
    throw Refusal{"reading its memory failed in " + std::string(function) + ", with " +
                  std::to_string(result)};
}

ImageLayout layout_of(cl_mem image, cl_mem_object_type type) {
  const auto side = [&](cl_image_info what) {
    return std::max<size_t>(query<size_t>(below.clGetImageInfo, image, what), 1);
  };
  const auto format = query<cl_image_format>(below.clGetImageInfo, image, CL_IMAGE_FORMAT);
  Grid::Sides region{side(CL_IMAGE_WIDTH), 1, 1};
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) region[1] = side(CL_IMAGE_ARRAY_SIZE);
  if (type <= CL_MEM_OBJECT_IMAGE2D_ARRAY) region[1] = side(CL_IMAGE_HEIGHT);
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) region[2] = side(CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE3D) region[2] = side(CL_IMAGE_DEPTH);
  return {type, format.image_channel_order, format.image_channel_data_type, region};
}

}  // namespace

CapturedMemories::CapturedMemories(cl_command_queue queue, const std::vector<NotedArgument>& arguments,
                                   Capture& capture)
    : programs_queue_(queue) {
  {
    const std::scoped_lock lock(capture_notes().mutex);
    virtual_memory_ = capture_notes().virtual_memory;
  }
  std::map<std::size_t, MemoryRange> own;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    capture.arguments.push_back(arguments[index].argument);
    if (capture.arguments.back().kind == KernelArgument::Kind::memory)
      add(own[index] = range_of(arguments[index], index));
  }
  for (const auto& [index, part] : own) {
    const auto whole = std::ranges::find_if(ranges_, [&wanted = part](const MemoryRange& one) {
      return one.root == wanted.root && one.begin <= wanted.begin && wanted.end <= one.end;
    });
    KernelArgument& argument = capture.arguments[index];
    argument.memory = static_cast<std::uint32_t>(whole - ranges_.begin());
    argument.offset = part.begin - whole->begin;
    argument.bytes = part.end - part.begin;
  }
  for (const MemoryRange& one : ranges_) capture.launch.memories.push_back({one.end - one.begin, one.image});
}

CapturedMemories::~CapturedMemories() {
  if (staging_ != nullptr) below.clReleaseMemObject(staging_);
  if (queue_ != nullptr) below.clReleaseCommandQueue(queue_);
}

CapturedMemories::MemoryRange CapturedMemories::range_of(const NotedArgument& noted,
                                                         std::size_t index) const {
  const std::string argument = "argument " + std::to_string(index);
  if (noted.pointer) {
    const auto next = virtual_memory_.upper_bound(*noted.pointer);
    const auto end = next == virtual_memory_.begin() ? 0 : std::prev(next)->first + std::prev(next)->second;
    if (*noted.pointer >= end)
      throw Refusal{argument + " points to unified shared memory or to the host's own, and not into SVM"};
    return {.begin = *noted.pointer, .end = end};
  }
  const auto type = query<cl_mem_object_type>(below.clGetMemObjectInfo, noted.memory, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_PIPE) throw Refusal{argument + " is a pipe, which the host can't read"};
  if (type != CL_MEM_OBJECT_BUFFER) {
    const ImageLayout image = layout_of(noted.memory, type);
    const auto pixel = query<size_t>(below.clGetImageInfo, noted.memory, CL_IMAGE_ELEMENT_SIZE);
    return {noted.memory, noted.memory, 0, 0, pixel * image.region[0] * image.region[1] * image.region[2],
            image};
  }
  auto* parent = query<cl_mem>(below.clGetMemObjectInfo, noted.memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  const auto offset = query<size_t>(below.clGetMemObjectInfo, noted.memory, CL_MEM_OFFSET);
  return {noted.memory, parent != nullptr ? parent : noted.memory, offset, offset,
          offset + query<size_t>(below.clGetMemObjectInfo, noted.memory, CL_MEM_SIZE)};
}

/// Those that overlap become one, so that a replay's arguments overlap too.
void CapturedMemories::add(MemoryRange range) {
  for (auto other = ranges_.begin(); other != ranges_.end();) {
    if (other->root != range.root || other->end <= range.begin || range.end <= other->begin) {
      ++other;
      continue;
    }
    if (other->object != range.object) range = {range.root, range.root, 0, range.begin, range.end};
    range.begin = std::min(range.begin, other->begin);
    range.end = std::max(range.end, other->end);
    other = ranges_.erase(other);
  }
  ranges_.push_back(range);
}

void CapturedMemories::read(const std::function<void(std::string_view)>& take) {
  if (queue_ == nullptr) {
    auto* context = query<cl_context>(below.clGetCommandQueueInfo, programs_queue_, CL_QUEUE_CONTEXT);
    auto* device = query<cl_device_id>(below.clGetCommandQueueInfo, programs_queue_, CL_QUEUE_DEVICE);
    cl_int result = CL_SUCCESS;
    queue_ = below.clCreateCommandQueue(context, device, 0, &result);
    require_success(result, "clCreateCommandQueue");
    staging_ = below.clCreateBuffer(context, CL_MEM_READ_WRITE, staging_bytes, nullptr, &result);
    require_success(result, "clCreateBuffer");
    piece_.resize(staging_bytes);
  }
  for (const MemoryRange& range : ranges_) {
    for (std::uint64_t done = 0; done < range.end - range.begin;) {
      const std::string_view piece = read_piece(range, done);
      take(piece);
      done += piece.size();
    }
  }
}

std::string_view CapturedMemories::read_piece(const MemoryRange& range, std::uint64_t done) {
  std::size_t bytes = std::min<std::uint64_t>(staging_bytes, range.end - range.begin - done);
  if (range.object == nullptr) {
    require_success(
        below.clEnqueueSVMMemcpy(queue_, CL_TRUE, piece_.data(), pointer_to<void>(range.begin + done), bytes,
                                 0, nullptr, nullptr),
        "clEnqueueSVMMemcpy");
    refuse_pointers({piece_.data(), bytes});
    return {piece_.data(), bytes};
  }
  if (range.image) {
    const auto [width, height, depth] = range.image->region;
    const std::size_t pixel = range.end / (width * height * depth);
    const std::size_t at = done / pixel;
    const Grid::Sides origin{at % width, at / width % height, at / width / height};
    // Whole rows of one layer, or a part of a row that is too long.
    const std::size_t columns = std::min(width - origin[0], bytes / pixel);
    const Grid::Sides region{columns,
                             columns < width ? 1 : std::min(bytes / pixel / width, height - origin[1]), 1};
    bytes = region[0] * region[1] * pixel;
    require_success(below.clEnqueueCopyImageToBuffer(queue_, range.object, staging_, origin.data(),
                                                     region.data(), 0, 0, nullptr, nullptr),
                    "clEnqueueCopyImageToBuffer");
  } else {
    require_success(
        below.clEnqueueCopyBuffer(queue_, range.object, staging_, range.begin - range.origin + done, 0, bytes,
                                  0, nullptr, nullptr),
        "clEnqueueCopyBuffer");
  }
  require_success(
      below.clEnqueueReadBuffer(queue_, staging_, CL_TRUE, 0, bytes, piece_.data(), 0, nullptr, nullptr),
      "clEnqueueReadBuffer");
  return {piece_.data(), bytes};
}

/// A replay's memory lies elsewhere, so those would lead nowhere.
void CapturedMemories::refuse_pointers(std::string_view bytes) const {
  const std::uintptr_t lowest = virtual_memory_.begin()->first;
  const std::uintptr_t highest = virtual_memory_.rbegin()->first + virtual_memory_.rbegin()->second;
  for (std::uintptr_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    if (word < lowest || word >= highest) continue;
    const auto& [begin, size] = *std::prev(virtual_memory_.upper_bound(word));
    if (word - begin < size) throw Refusal{"its data holds pointers into shared virtual memory (SVM)"};
  }
}

}  // namespace cltare::layer
