/* Joins a list's points into blobs, measures them, and picks the best.
 *
 * The unit of work is a run: neighbouring points within one word of 32 pixels.
 * A run goes by the index of its first point. Every kernel that writes a list
 * keeps the points of a word together, from left to right, whatever the order
 * of the words.
 *
 * The host does not know how long the list is, so a fixed grid strides over it.
 * If the kernel that should have written the list failed, it holds anything.
 * These kernels then still end, and stay within their buffers. */
#include "blobs/label.cl"
#include "blobs/measure.cl"
#include "blobs/pick.cl"
