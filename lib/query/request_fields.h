/* The plain members of a request, which a body and a record spell alike. */
#ifndef QUERY_REQUEST_FIELDS_H
#define QUERY_REQUEST_FIELDS_H

#include "base/json_read.h"
#include "query/request.h"

struct request_field {
	struct str name;
	enum json_type type; /* a bool, or a struct str that holds a string or an object's text */
	size_t offset;
};

/* Ends in a field with no name. */
extern const struct request_field request_fields[];

/* The field of that name, or NULL. */
const struct request_field *request_field(struct str name);

/* Take the next value as the field's. */
void request_field_read(struct json *j, const struct request_field *field, struct request *req);

#endif
