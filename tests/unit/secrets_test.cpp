#include "core/model/secrets.h"

#include <gmock/gmock.h>

#include "core/model/text.h"
#include "tests/unit/any.h"

namespace cltare {
namespace {

std::string masked_line(const std::string& line) {
  return join(with_secrets_masked(split_words(line).value()), " ");
}

TEST(Secrets, AreMaskedInEachFormOfArgument) {
  for (const auto& [typed, stored] : std::initializer_list<std::pair<const char*, const char*>>{
           {"p --token=abc -n 3", "p --token=*** -n 3"},
           {"p --api-key abc file", "p --api-key *** file"},
           {"p -password 'a b' --clientSecret=x", "p -password *** --clientSecret=***"},
           {"env 'PGPASSWORD=a b' AWS_SECRET_ACCESS_KEY=x p",
            "env PGPASSWORD=*** AWS_SECRET_ACCESS_KEY=*** p"},
           {"sh -c 'TOKEN=a ./p --pass \"b c\" --key d; ls'",
            "sh -c TOKEN=*** ./p --pass \"***\" --key ***; ls"},
           {"p --db=postgres://me:a@b/c@host:5432/x", "p --db=postgres://me:***@host:5432/x"},
           {"p 'https://host/x?access_token=a&page=2'", "p https://host/x?access_token=***&page=2"},
           {"p https://abc@host/ SECRET_KEY_BASE=a --user me:a",
            "p https://***@host/ SECRET_KEY_BASE=*** --user me:***"},
           {"p -u me -p a -u you:b", "p -u me -p *** -u you:***"},
           {"p -H 'Authorization: Bearer a'", "p -H Authorization: ***"},
           {"p '{\"password\": \"a b\", \"n\": 3}'", "p {\"password\": \"***\", \"n\": 3}"}})
    EXPECT_EQ(masked_line(typed), stored);
}

TEST(Secrets, LeaveOtherArgumentsAlone) {
  for (const char* line :
       {"p --max-tokens 128 --key-size=256 --passes 3 --token-file t.txt", "p --no-auth data", "p -d 1 -p 0",
        "p -u https://host/a -u host:80", "python3 -u p.py -p 0", "p --token --verbose",
        "p ssh://git@host:22/a@b http://host:8080/a@b", "./key token 3"})
    EXPECT_EQ(masked_line(line), line);
}

RC_GTEST_PROP(Secrets, AreMaskedWhateverComesBefore, ()) {
  const auto pieces =
      rc::gen::element<std::string>("token", "--key", "=", ":", " ", "'", "\"", "://", "@", "/", "a", "7");
  std::vector<std::string> words(any_between(0, 4));
  for (std::string& word : words) word = join(*rc::gen::container<std::vector<std::string>>(pieces), "");
  words.emplace_back("--password=hunter2");
  const std::vector<std::string> masked = with_secrets_masked(words);
  RC_ASSERT(masked.size() == words.size());
  RC_ASSERT(masked.back() == "--password=***");
}

}  // namespace
}  // namespace cltare
