release:
	sed -i s/-dev// VERSION
	$(CC) -DVERSION=\"$$(cat VERSION)\" -o hello hello.c
	rm TODO
