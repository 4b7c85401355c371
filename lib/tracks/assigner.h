/* Pairs tracks and spots so that the costs of the links add up to the least,
 * which makes them the likeliest set of links. */
#pragma once

#include "matcher.h"

/* A track displaces others along a chain of at most this many spots, looked at
 * cheapest first. That keeps the cost linear in a dense clump. */
#define PXL_MAX_SEARCHED_SPOTS 32

/* Replaces the answers of @claims, which are their nearest spots with the
 * squared distances. It gives owners to those of the matcher's spots that are
 * unclaimed. */
void pxl_assign (PxlMatcher *matcher, PxlClaim *claims, guint n_claims);
