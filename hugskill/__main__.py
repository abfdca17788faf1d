from hugskill.cli.main import main

main()
