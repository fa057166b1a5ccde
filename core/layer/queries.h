// The layer's own questions to the driver. Each gives zero or nothing if the driver refuses.
#pragma once

#include <string>

#include "core/layer/hook.h"

namespace cltare::layer {

template <class Value, class Function, class Object>
Value query(Function function, Object object, cl_uint what) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
  return function(object, what, sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <class Function, class Object>
std::string query_text(Function function, Object object, cl_uint what) {
  std::size_t size = 0;
  if (function(object, what, 0, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  if (function(object, what, size, text.data(), nullptr) != CL_SUCCESS) return "";
  return text.substr(0, text.find('\0'));
}

}  // namespace cltare::layer
