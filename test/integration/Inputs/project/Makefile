CFLAGS = -O2 -Werror

app: main.o work.o
	$(CC) -o $@ main.o work.o
