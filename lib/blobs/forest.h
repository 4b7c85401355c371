/* Union-find on the host. A root is its own parent. */
#pragma once

#include <glib.h>

/* Points each node on the way at its grandparent, which keeps the paths
 * short. */
static inline guint
pxl_find_root (guint *parents, guint node)
{
  while (parents[node] != node)
    node = parents[node] = parents[parents[node]];
  return node;
}
