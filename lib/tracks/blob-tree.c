#include "blob-tree.h"

#include <stdlib.h>

#define LEAF_CENTRES 8
/* Every second level at least halves a node's longer side, so with this least
 * side the tree of the largest frame has about 50 levels at most. */
#define LEAST_SIDE (1.0 / 256)
/* Concentric rings have one centre, and so may all blobs of a serialised list.
 * Of those within the least side, a search sees only this many. They are the
 * first, which would win any tie. */
#define MAX_COINCIDENT 256

static int
by_blob (const void *first, const void *second)
{
  guint32 a = ((const PxlCentre *) first)->blob,
          b = ((const PxlCentre *) second)->blob;

  return (a > b) - (a < b);
}

/* Moves the centres that lie before the middle of the longer side to the front,
 * and returns how many they are. */
static guint
partition (PxlCentre *centres, guint n, const PxlBounds *box)
{
  gboolean by_x = box->right - box->left >= box->bottom - box->top;
  gdouble middle = (by_x ? box->left + box->right : box->top + box->bottom) / 2;
  guint n_before = 0;

  for (guint i = 0; i < n; i++) {
    PxlCentre centre = centres[i];

    centres[i] = centres[n_before];
    centres[n_before] = centre;
    n_before += (by_x ? centre.x : centre.y) < middle;
  }
  return n_before;
}

gboolean
pxl_blob_tree_build (PxlBlobTree *tree, PxlCentre *centres, guint n)
{
  /* Spare room for about all nodes keeps the memory from being resized. */
  guint n_nodes = 1, n_spare = 2 + n / LEAF_CENTRES;

  if (!PXL_RESERVE (&tree->nodes.scratch, PxlTreeNode, n_spare))
    return FALSE;
  tree->centres = centres;
  tree->nodes.at[0] = (PxlTreeNode){ .n_centres = n };
  for (guint i = 0; i < n_nodes; i++) {
    PxlTreeNode *node;
    PxlBounds box;
    guint n_before;

    if (!PXL_RESERVE (&tree->nodes.scratch, PxlTreeNode, n_nodes + n_spare))
      return FALSE;
    node = &tree->nodes.at[i];
    box = node->bounds = pxl_bounds_of (centres + node->first, node->n_centres);
    if (node->n_centres <= LEAF_CENTRES)
      continue;
    if (MAX (box.right - box.left, box.bottom - box.top) < LEAST_SIDE) {
      qsort (centres + node->first, node->n_centres, sizeof *centres, by_blob);
      node->n_centres = MIN (node->n_centres, MAX_COINCIDENT);
      continue;
    }
    n_before = partition (centres + node->first, node->n_centres, &box);
    node->children = n_nodes;
    tree->nodes.at[n_nodes++] =
        (PxlTreeNode){ .first = node->first, .n_centres = n_before };
    tree->nodes.at[n_nodes++] = (PxlTreeNode){ .first = node->first + n_before,
      .n_centres = node->n_centres - n_before };
  }
  return TRUE;
}

static inline gdouble
squared_distance_to (const PxlBounds *box, const PxlSearch *search)
{
  gdouble dx = MIN (MAX (search->x, box->left), box->right) - search->x;
  gdouble dy = MIN (MAX (search->y, box->top), box->bottom) - search->y;

  return dx * dx + dy * dy;
}

static guint
search_node (
    const PxlBlobTree *tree, const PxlTreeNode *node, const PxlSearch *search)
{
  const PxlTreeNode *children = &tree->nodes.at[node->children];
  gdouble distances[2];
  guint work = 2, nearer;

  if (!node->children) {
    pxl_search_try (search, tree->centres + node->first, node->n_centres);
    return node->n_centres;
  }
  distances[0] = squared_distance_to (&children[0].bounds, search);
  distances[1] = squared_distance_to (&children[1].bounds, search);
  nearer = distances[1] < distances[0];
  if (distances[nearer] <= pxl_search_limit (search))
    work += search_node (tree, &children[nearer], search);
  if (distances[!nearer] <= pxl_search_limit (search))
    work += search_node (tree, &children[!nearer], search);
  return work;
}

guint
pxl_blob_tree_search (const PxlBlobTree *tree, const PxlSearch *search)
{
  return search_node (tree, tree->nodes.at, search);
}

void
pxl_blob_tree_clear (PxlBlobTree *tree)
{
  pxl_scratch_clear (&tree->nodes);
}
