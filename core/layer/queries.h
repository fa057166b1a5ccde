// The layer's own questions to the driver. Each gives zero or nothing if the driver refuses.
#pragma once

#include <string>
#include <vector>

#include "core/layer/hook.h"

namespace cltare::layer {

template <class Value, class Function, class Object>
Value query(Function function, Object object, cl_uint what) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
  return function(object, what, sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <class Value, class Function, class Object>
std::vector<Value> query_list(Function function, Object object, cl_uint what) {
  constexpr std::size_t each = sizeof(Value);  // NOLINT(bugprone-sizeof-expression): a handle is a pointer.
  std::size_t bytes = 0;
  if (function(object, what, 0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::vector<Value> list(bytes / each);
  if (function(object, what, list.size() * each, list.data(), nullptr) != CL_SUCCESS) return {};
  return list;
}

template <class Function, class Object>
std::string query_text(Function function, Object object, cl_uint what) {
  const std::vector<char> text = query_list<char>(function, object, what);
  return {text.begin(), std::ranges::find(text, '\0')};
}

inline std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  below.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  std::vector<cl_device_id> all(count);
  below.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, all.data(), nullptr);
  return all;
}

}  // namespace cltare::layer
