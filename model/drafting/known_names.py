"""What the check for invented names knows of the world."""

# Elsewhere in a title a capital gives a name away. These are also recognised as its first word
# and, if listed in lower case, without any capital.
PRODUCTS = frozenset(
    """Ajax Android Angular Ansible Apache Arduino Axios Azure Bash Blazor Bootstrap Cassandra
    Chrome Clojure Cordova Cypress Dart Debian Delphi Docker Drupal Eclipse Electron Emacs
    Excel Facebook Firebase Firefox Flask Flutter Fortran Google Groovy Hadoop Haskell Heroku
    Hibernate Ionic Jackson Java Jenkins Jest Julia Jupyter Kafka Kotlin Kubernetes Laravel
    Linux Lombok Lua Magento Maven Microsoft Mockito Mongoose Node Oracle Outlook Perl Postman
    Qt Quarkus Rails React Redux Retrofit Ruby Rust Safari Scala Selenium Spark Spring Swagger
    Swift Symfony Terraform Thymeleaf Tomcat Ubuntu Unity Unix Vim Vue Windows Xamarin Xcode
    awk conda curl django dplyr elasticsearch ffmpeg git gradle grep javascript jquery keras
    lodash matplotlib mongodb mysql nginx npm numpy opencv pandas php pip postgres postgresql
    pytest python pytorch redis rsync sbt scipy scrapy seaborn sed sklearn sqlite sudo systemd
    tensorflow tkinter typescript virtualenv webpack wget""".split()
)

# Written with capitals, though they name no product.
COMMON_TERMS = frozenset(
    "I ID URL URI API UI GUI CLI CPU RAM OS PC IP DB IDE FAQ OK HTTP Enter English".split()
)

# Each line is one thing under several names.
_SYNONYMS = """
    javascript, js
    typescript, ts
    postgresql, postgres
    mongodb, mongo
    kubernetes, k8s
    c++, cpp
    c#, csharp, c sharp
    go, golang
    .net, dotnet
    macos, mac, osx, os x
    vs, visual studio, vscode
    ai, artificial intelligence
    ml, machine learning
    2d, two dimensional, two-dimensional
    3d, three dimensional, three-dimensional
"""
SYNONYMS = {
    name: names
    for names in (line.strip().split(", ") for line in _SYNONYMS.strip().split("\n"))
    for name in names
}
