#include "core/model/result_code.h"

namespace cltare {

std::string describe_result(std::int32_t code) {
  std::string name;
  switch (ResultCode{code}) {
#define CLTARE_CASE(enumerator, number) \
  case ResultCode::enumerator: name = #enumerator; break;
    CLTARE_RESULT_CODES(CLTARE_CASE)
  }
  for (char& letter : name) letter = letter == '_' ? letter : static_cast<char>(letter - 'a' + 'A');
  return (name.empty() ? "an error of the driver's own" : "CL_" + name) + " (" + std::to_string(code) + ")";
}

}  // namespace cltare
