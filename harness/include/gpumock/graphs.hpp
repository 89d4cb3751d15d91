// Matchers on graphs. They take the handle of a graph, or of one that has been instantiated.
#pragma once

#include <gmock/gmock.h>

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace gpumock {

// Nodes are numbered in the order they were added.
struct Edge {
  std::size_t from = 0;
  std::size_t to = 0;

  bool operator==(const Edge&) const = default;
};

struct Graph {
  std::uint64_t id = 0;  // process-unique and increasing; also the id of the capture that made it
  // "kernel", "memcpy", "memset", "host", "graph", "empty", "wait", "record", "alloc", "free",
  // "memop"
  std::vector<std::string> nodes;
  std::vector<std::string> kernels;  // the names, for its kernel nodes
  std::vector<Edge> edges;
};

std::ostream& operator<<(std::ostream& out, const Edge& edge);

Graph graph_of(const void* handle);

namespace detail {
template <typename Member, typename Expected>
bool graph_matches(const void* handle, Member Graph::*member, const Expected& expected,
                   testing::MatchResultListener* listener) {
  const Member actual = graph_of(handle).*member;
  *listener << "which has " << testing::PrintToString(actual) << ' ';
  return testing::ExplainMatchResult(expected, actual, listener);
}
}  // namespace detail

// EXPECT_THAT(graph, HasNodes(ElementsAre("memcpy", "kernel")));
// EXPECT_THAT(graph, HasEdges(UnorderedElementsAre(Edge{0, 1})));
MATCHER_P(HasNodes, expected,
          "has nodes that " +
              testing::DescribeMatcher<std::vector<std::string>>(expected, negation)) {
  return detail::graph_matches(arg, &Graph::nodes, expected, result_listener);
}
MATCHER_P(HasKernels, expected,
          "has kernels that " +
              testing::DescribeMatcher<std::vector<std::string>>(expected, negation)) {
  return detail::graph_matches(arg, &Graph::kernels, expected, result_listener);
}
MATCHER_P(HasEdges, expected,
          "has edges that " + testing::DescribeMatcher<std::vector<Edge>>(expected, negation)) {
  return detail::graph_matches(arg, &Graph::edges, expected, result_listener);
}
MATCHER_P(HasGraphId, expected,
          "has an id that " + testing::DescribeMatcher<std::uint64_t>(expected, negation)) {
  return detail::graph_matches(arg, &Graph::id, expected, result_listener);
}

}  // namespace gpumock
