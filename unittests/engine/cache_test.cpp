// The cache of compiled code, as one process after another sees it.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace engine_tests {
namespace {

class EngineCache : public process_tests::ShellTest {
 protected:
  EngineCache() { variables_["CLIENT"] = ENGINE_CLIENT; }

  // In the script, `client` runs with the cache in the folder c.
  std::string run(const std::string& script) const {
    return output_of(R"(set -e; client() { gpumock run --strict --cache c -- "$CLIENT" "$@"; };)" +
                     script);
  }
};

TEST_F(EngineCache, ServesTheNextProcessThatHasTheSameSource) {
  EXPECT_EQ(run("client 1"), "1 compiled\n");
  const std::string files = run("ls -i c/*/*");
  EXPECT_EQ(run("client 1"), "1 cached\n");
  EXPECT_EQ(run("ls -i c/*/*"), files) << "something was compiled again";
  EXPECT_EQ(run("client 2"), "2 compiled\n");
}

TEST_F(EngineCache, IsInTheUsersCacheFolderByDefault) {
  EXPECT_EQ(run(R"(gpumock run -- "$CLIENT" 1; mv ~/.cache "$PWD/moved"
                   XDG_CACHE_HOME="$PWD/moved" gpumock run -- "$CLIENT" 1; ls moved)"),
            "1 compiled\n1 cached\ngpumock\n");
}

TEST_F(EngineCache, SeesThatAnIncludedFileHasChanged) {
  EXPECT_EQ(run(R"(for n in 1 2; do echo "#define N $n" > n.h; touch -d 2020-01-01 n.h
                                    client N '#include "n.h"'; done)"),
            "1 compiled\n2 compiled\n");
}

TEST_F(EngineCache, SeesThatAFileWhichWasLookedForHasAppeared) {
  EXPECT_EQ(run(R"(ask() { client N '#if __has_include("n.h")
                                     #define N 2
                                     #else
                                     #define N 1
                                     #endif' | cut -c1; }; ask; touch n.h; ask)"),
            "1\n2\n");
}

TEST_F(EngineCache, ReplacesFilesThatItCannotTrust) {
  run("client 1");
  for (const std::string damage :
       {"truncate -s 0 $f", "truncate -s -1 $f", "echo foreign > $f", "chmod a+w $f",
        "printf 'flipped!' | dd of=$f bs=1 seek=300 conv=notrunc", "rm $f; mkfifo $f"}) {
    EXPECT_EQ(run("for f in c/*/*; do " + damage + "; done; client 1"), "1 compiled\n") << damage;
  }
  EXPECT_EQ(run("client 1"), "1 cached\n");
}

TEST_F(EngineCache, TakesNoEntryForAnother) {
  EXPECT_EQ(run(R"(client 2; mv c other; client 1
                   for wrong in other/*/*; do for f in c/*/*; do cp $wrong $f; done; client 1; done)"),
            "2 compiled\n1 compiled\n1 compiled\n1 compiled\n");
}

TEST_F(EngineCache, NeedNotBeWritable) {
  EXPECT_EQ(run("touch c; client 1; rm c"), "1 compiled\n");
  EXPECT_EQ(run("client 1; chmod -R a-w c; client 1; client 2; chmod -R u+w c"),
            "1 compiled\n1 cached\n2 compiled\n");
}

// The limit leaves room for gpumock's journal, but not for a program of 1.5 MB.
TEST_F(EngineCache, KeepsNoPartOfAnEntryThatDoesNotFit) {
  EXPECT_EQ(run(R"(large() { client 'table[189999]' 'constant long table[] = {[189999] = 1};'; }
                   (ulimit -f 2560; large; large); find c -size +1000k; large; large)"),
            "1 compiled\n1 compiled\n1 compiled\n1 cached\n");
}

TEST_F(EngineCache, IsSharedByProcessesThatRunAtOnce) {
  EXPECT_EQ(run("for n in 1 2 1 2 1 2; do client $n & done | cut -c1 | sort | xargs"),
            "1 1 1 2 2 2\n");
  EXPECT_EQ(run("client 1; client 2; ls c/*/* | wc -l"), "1 cached\n2 cached\n4\n");
}

// Each of its 256 folders holds 2 MiB.
TEST_F(EngineCache, EvictsItsOldestEntriesAndNothingElse) {
  run(R"(client 1; set -- c/*; ln -s $1 full; rm c/*/*
         for n in 1 2 3 4; do
           f=full/$(printf %030d $n).gpumock; truncate -s 900K $f; touch -d 2020-01-0$n $f
         done
         truncate -s 9M full/notes; touch -d 2000-01-01 full/notes)");
  EXPECT_EQ(run("client 1; client 1; ls full | sed -n 's/^00000000*//p; /notes/p'"),
            "1 compiled\n1 cached\n3.gpumock\n4.gpumock\nnotes\n");
}

}  // namespace
}  // namespace engine_tests
