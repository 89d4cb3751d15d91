#include "core/ledger/pool_layout.hpp"

#include <utility>

namespace gpumock::core {

// A node of a treap. It never changes once it is made, so layouts can share it.
struct PoolLayout::Node : RefCounted {
  using Key = std::pair<std::uint64_t, std::size_t>;
  using Tree = Ref<Node>;

  Node(Stretch own, Tree before, Tree after)
      : stretch(std::move(own)), left(std::move(before)), right(std::move(after)) {}

  Key key() const { return {stretch.chunk, stretch.begin}; }
  std::uint64_t priority() const {
    std::uint64_t hash = stretch.begin;
    for (int round = 0; round < 3; ++round)
      hash = (hash ^ hash >> 29 ^ stretch.chunk) * 0x9E3779B97F4A7C15;
    return hash;
  }

  // Those before the key, and the rest.
  static std::pair<Tree, Tree> split(const Tree& tree, Key key) {
    if (!tree) return {};
    if (tree->key() < key) {
      auto [before, rest] = split(tree->right, key);
      return {rest ? new Node(tree->stretch, tree->left, std::move(before)) : tree, rest};
    }
    auto [before, rest] = split(tree->left, key);
    return {before, before ? new Node(tree->stretch, std::move(rest), tree->right) : tree};
  }

  static Tree join(const Tree& first, const Tree& second) {
    if (!first || !second) return first ? first : second;
    return first->priority() > second->priority()
               ? new Node(first->stretch, first->left, join(first->right, second))
               : new Node(second->stretch, join(first, second->left), second->right);
  }

  static Tree leaf(Stretch stretch, std::size_t begin, std::size_t end) {
    stretch.begin = begin;
    stretch.end = end;
    return begin < end ? new Node(std::move(stretch), {}, {}) : nullptr;
  }

  static void replace(PoolLayout& layout, std::uint64_t chunk, std::size_t begin, std::size_t end,
                      Tree middle) {
    if (begin >= end) return;
    if (const Stretch* cut = layout.find(chunk, end - 1))
      middle = join(middle, leaf(*cut, end, cut->end));
    if (const Stretch* cut = layout.find(chunk, begin)) {
      middle = join(leaf(*cut, cut->begin, begin), middle);
      begin = cut->begin;
    }
    const auto [before, rest] = split(static_cast<Node*>(layout.root_.get()), {chunk, begin});
    layout.root_ = join(join(before, middle), split(rest, {chunk, end}).second);
  }

  const Stretch stretch;
  const Tree left;
  const Tree right;
};

const Stretch* PoolLayout::find(std::uint64_t chunk, std::size_t offset) const {
  for (const auto* node = static_cast<const Node*>(root_.get()); node;) {
    const bool is_before = Node::Key{chunk, offset} < node->key();
    if (!is_before && node->stretch.chunk == chunk && offset < node->stretch.end)
      return &node->stretch;
    node = (is_before ? node->left : node->right).get();
  }
  return nullptr;
}

void PoolLayout::paint(const Stretch& stretch) {
  Node::replace(*this, stretch.chunk, stretch.begin, stretch.end,
                Node::leaf(stretch, stretch.begin, stretch.end));
}

void PoolLayout::erase(std::uint64_t chunk, std::size_t begin, std::size_t end) {
  Node::replace(*this, chunk, begin, end, {});
}

}  // namespace gpumock::core
