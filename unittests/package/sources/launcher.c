int launch(int leaks);

int main(int argc, char** argv) {
  (void)argv;
  return launch(argc > 1);
}
