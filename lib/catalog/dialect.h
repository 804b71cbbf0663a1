/*
 * Snuba's own way to declare an entity or a storage, which names Python classes: processors,
 * validators and mappers.  The rules "snuba-classes" say what each one means here.
 */
#ifndef CATALOG_DIALECT_H
#define CATALOG_DIALECT_H

#include "catalog/catalog.h"

/*
 * For a loader: the document with the keys added that its classes stand for.
 * An unknown class is an error at its line.
 */
const struct node *dialect_translate(struct catalog *catalog, const struct node *document,
				     struct error *err);

#endif
