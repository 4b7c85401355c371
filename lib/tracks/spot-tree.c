#include "spot-tree.h"

#include <stdlib.h>
#include <string.h>

#define LEAF_SPOTS 8
/* Every third level at least halves a node's longest side, so this least side
 * bounds the tree's depth. */
#define LEAST_SIDE (1.0 / 256)
/* Concentric rings have one centre, and so may all rows of a table. Of the spots
 * within the least side, a search sees only this many. They are the first, which
 * would win any tie. */
#define MAX_COINCIDENT 256

static int
by_index (const void *first, const void *second)
{
  guint32 a = ((const PxlCentre *) first)->index,
          b = ((const PxlCentre *) second)->index;

  return (a > b) - (a < b);
}

static inline gdouble
along (const PxlPlace *place, guint axis)
{
  return axis == 0 ? place->x : axis == 1 ? place->y : place->z;
}

static gdouble
side_along (const PxlBounds *box, guint axis)
{
  return along (&box->most, axis) - along (&box->least, axis);
}

static guint
longest_axis (const PxlBounds *box)
{
  guint axis = side_along (box, 1) > side_along (box, 0);

  return side_along (box, 2) > side_along (box, axis) ? 2 : axis;
}

/* Moves the spots that lie before the middle of the longest side to the front,
 * and returns how many they are. */
static guint
partition (PxlCentre *spots, guint n, const PxlBounds *box)
{
  guint axis = longest_axis (box), n_before = 0;
  gdouble middle = along (&box->least, axis) + side_along (box, axis) / 2;

  for (guint i = 0; i < n; i++) {
    PxlCentre spot = spots[i];

    spots[i] = spots[n_before];
    spots[n_before] = spot;
    n_before += along (&spot.place, axis) < middle;
  }
  return n_before;
}

gboolean
pxl_spot_tree_build (PxlSpotTree *tree, const PxlCentre *spots, guint n)
{
  /* Spare room for about all nodes keeps the memory from being resized. */
  guint n_nodes = 1, n_spare = 2 + n / LEAF_SPOTS;

  if (!PXL_RESERVE (&tree->nodes.scratch, PxlTreeNode, n_spare) ||
      !PXL_RESERVE (&tree->spots.scratch, PxlCentre, n))
    return FALSE;
  memcpy (tree->spots.at, spots, n * sizeof *spots);
  tree->nodes.at[0] = (PxlTreeNode){ .n_spots = n };
  for (guint i = 0; i < n_nodes; i++) {
    PxlTreeNode *node;
    PxlCentre *own;
    PxlBounds box;
    guint n_before;

    if (!PXL_RESERVE (&tree->nodes.scratch, PxlTreeNode, n_nodes + n_spare))
      return FALSE;
    node = &tree->nodes.at[i];
    own = tree->spots.at + node->first;
    box = node->bounds = pxl_bounds_of (own, node->n_spots);
    if (node->n_spots <= LEAF_SPOTS)
      continue;
    if (side_along (&box, longest_axis (&box)) < LEAST_SIDE) {
      qsort (own, node->n_spots, sizeof *own, by_index);
      node->n_spots = MIN (node->n_spots, MAX_COINCIDENT);
      continue;
    }
    n_before = partition (own, node->n_spots, &box);
    node->children = n_nodes;
    tree->nodes.at[n_nodes++] =
        (PxlTreeNode){ .first = node->first, .n_spots = n_before };
    tree->nodes.at[n_nodes++] = (PxlTreeNode){ .first = node->first + n_before,
      .n_spots = node->n_spots - n_before };
  }
  return TRUE;
}

static inline gdouble
squared_distance_to (const PxlBounds *box, const PxlPlace *place)
{
  PxlPlace nearest = { MIN (MAX (place->x, box->least.x), box->most.x),
    MIN (MAX (place->y, box->least.y), box->most.y),
    MIN (MAX (place->z, box->least.z), box->most.z) };

  return pxl_squared_distance (&nearest, place);
}

static guint
search_node (
    const PxlSpotTree *tree, const PxlTreeNode *node, const PxlSearch *search)
{
  const PxlTreeNode *children = &tree->nodes.at[node->children];
  gdouble distances[2];
  guint work = 2, nearer;

  if (!node->children) {
    pxl_search_try (search, tree->spots.at + node->first, node->n_spots);
    return node->n_spots;
  }
  distances[0] = squared_distance_to (&children[0].bounds, &search->place);
  distances[1] = squared_distance_to (&children[1].bounds, &search->place);
  nearer = distances[1] < distances[0];
  if (distances[nearer] <= pxl_search_limit (search))
    work += search_node (tree, &children[nearer], search);
  if (distances[!nearer] <= pxl_search_limit (search))
    work += search_node (tree, &children[!nearer], search);
  return work;
}

guint
pxl_spot_tree_search (const PxlSpotTree *tree, const PxlSearch *search)
{
  return search_node (tree, tree->nodes.at, search);
}

void
pxl_spot_tree_clear (PxlSpotTree *tree)
{
  pxl_scratch_clear (&tree->nodes);
  pxl_scratch_clear (&tree->spots);
}
