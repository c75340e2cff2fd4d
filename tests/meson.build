subdir('checker')
subdir('unit')
subdir('fuzz')
subdir('endurance')
