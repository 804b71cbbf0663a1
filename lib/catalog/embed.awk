# Print the C table that catalog/builtin.h declares, for the YAML files named.
BEGIN {
	print "#include \"catalog/builtin.h\"\n\nconst struct builtin_file builtin_files[] = {"
}

FNR == 1 {
	n = split(FILENAME, part, "[/.]")
	printf "%s{ \"%s\", \"%s\",\n", (NR > 1 ? "},\n" : ""), part[n - 2], part[n - 1]
}

{
	gsub(/[\\"?]/, "\\\\&")
	print "\t\"" $0 "\\n\""
}

END {
	print (NR ? "},\n" : "") "{ 0 } };"
}
