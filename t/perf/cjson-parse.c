/* The yardstick for ingestion: parse each line of standard input with cJSON, and nothing more. */
#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
	char *line = NULL;
	size_t room = 0;
	ssize_t len;
	int status = 0;

	while ((len = getline(&line, &room, stdin)) > 0) {
		cJSON *tree = cJSON_ParseWithLength(line, (size_t)len);

		status |= !tree;
		cJSON_Delete(tree);
	}
	free(line);
	return status;
}
