#include "scratch.h"

#include "error.h"
#include "log.h"

gboolean
pxl_scratch_resize (PxlScratch *scratch, gsize bytes, GError **error)
{
  gpointer data;

  if (scratch->bytes == bytes)
    return TRUE;
  PXL_LOG ("working memory goes from %" G_GSIZE_FORMAT " to %" G_GSIZE_FORMAT
           " bytes",
      scratch->bytes, bytes);
  if (!(data = g_try_realloc (scratch->data, bytes)) && bytes > 0)
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for %" G_GSIZE_FORMAT
        " bytes of working space. Use smaller frames.",
        bytes);
  *scratch = (PxlScratch){ data, bytes };
  return TRUE;
}

gpointer
pxl_scratch_reserve (PxlScratch *scratch, guint64 n, gsize size)
{
  guint64 bytes = MAX (n * size, 4096);

  if (bytes > G_MAXSIZE / 2)
    return NULL;
  if (scratch->bytes < bytes || scratch->bytes / 8 > bytes)
    pxl_scratch_resize (scratch, (gsize) (bytes + bytes / 4), NULL);
  return scratch->bytes >= bytes ? scratch->data : NULL;
}

void
pxl_scratch_clear (gpointer scratch)
{
  g_free (((PxlScratch *) scratch)->data);
}
