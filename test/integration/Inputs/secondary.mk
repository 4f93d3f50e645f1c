# The program depends on a list of objects, and make does not miss a secondary file.
.SECONDARY:

listed: objects.txt
	$(CC) -O2 $$(cat objects.txt) -o $@

objects.txt: main.o work.o
	echo $^ > $@

%.o: %.c
	$(CC) -O2 -c $<
