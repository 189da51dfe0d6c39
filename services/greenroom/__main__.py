from greenroom._cli import main

main()
