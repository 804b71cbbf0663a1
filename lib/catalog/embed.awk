# Print the files named as a C array of struct builtin_file, whose name is the variable "table".
BEGIN {
	print "#include \"catalog/builtin.h\"\n\nconst struct builtin_file " \
		(table ? table : "builtin_files") "[] = {"
}

FNR == 1 {
	n = split(FILENAME, part, "[/.]")
	printf "%s{ \"%s\", \"%s\", \"%s\",\n", (NR > 1 ? "},\n" : ""), part[n - 2], part[n - 1], part[n]
}

{
	gsub(/[\\"?]/, "\\\\&")
	print "\t\"" $0 "\\n\""
}

END {
	print (NR ? "},\n" : "") "{ 0 } };"
}
