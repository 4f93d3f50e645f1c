/* The steps of an iterator of std::map or std::set. */
#include "fast_path.h"

/* std::_Rb_tree_node_base. The end of a tree is a node whose parent is the root, whose children are
 * the first and the last node, and which is the root's parent. */
typedef struct node {
  int colour;
  const struct node *parent, *left, *right;
} node;

const node *fast_tree_increment(const node *at) {
  if (at->right) {
    for (at = at->right; at->left;)
      at = at->left;
    return at;
  }
  const node *above = at->parent;
  for (; at == above->right; above = above->parent)
    at = above;
  /* A climb from the last node through a root that is the last node overshoots the end. */
  return at->right == above ? at : above;
}
