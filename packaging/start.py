from painscope.cli import main

main()
