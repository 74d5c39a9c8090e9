"""How the names of products, languages and formats are written."""

# Not names that are mostly typed as commands or modules, such as git, npm, pip and numpy.
_UNMISTAKABLE = """ActiveMQ Ajax Airflow AngularJS Ansible Apache API APIs APK Arduino ASCII ASP.NET
    AWS Axios Azure BigQuery Bitbucket Blazor Bluetooth C# C++ CakePHP Cassandra CentOS CKEditor CLI
    Clojure CloudFormation CloudFront CMake CMS CocoaPods CodeIgniter CodePen Cordova CORS CPU CRM
    CSS CSS3 CSV CUDA Cygwin Debian Delphi Django DLL DNS DOM Dropbox Drupal DynamoDB EC2
    Elasticsearch Emacs ES6 ESLint Ethereum Facebook FFmpeg Firebase Firefox Firestore Fortran FTP
    GCP GitHub GitLab Gmail Google GPS GPU Gradle Grafana GraphQL GUI Hadoop Haskell HBase HDFS
    Heroku Highcharts HTML HTML5 HTTP HTTPS Hyperledger IBM IDE IIS Instagram IntelliJ iOS IP iPad
    iPhone iTunes JavaFX JavaScript JBoss JDBC JDK Jenkins JetBrains Jira JMeter Joomla JPA JPEG
    jQuery JRE JS JSF JSFiddle JSON JSP JSX JUnit Jupyter JVM JWT Kafka Keras Kibana Kivy Kotlin
    Kubernetes Laravel LDAP LinkedIn LINQ Linux Logstash Lua Lucene MacBook macOS Magento MariaDB
    MATLAB Maven Microsoft MinGW Mockito MongoDB Mozilla MVC MVVM MySQL Neo4j NetBeans Netflix
    Node.js NoSQL NuGet NVIDIA OAuth Objective-C OCR ODBC Odoo OOP OpenCV OpenGL OpenShift OpenSSL
    ORM PayPal PC PDF PDFs PDO Perl Photoshop PHP phpMyAdmin PhpStorm PHPUnit PNG PostgreSQL
    Postgres PowerPoint PowerShell PrestaShop PrimeFaces PyCharm PyQt PySpark PyTorch QML Qt
    RabbitMQ Redis Redux RESTful RGB RxJava RxJS Salesforce Samsung Scala Scrapy SDK Selenium SEO
    SharePoint Shopify SignalR Skype SMS SMTP Solr SonarQube SQL SQLAlchemy SQLite SSD SSIS SSL SSRS
    SVG Symfony TCP TensorFlow Terraform TFS Thymeleaf Tomcat Twilio Twitter TypeScript Ubuntu UDP
    UI UML Unicode Unix URI URL URLs USB UTC UTF-8 UWP VB.NET VBA VBScript VirtualBox VM VMware VPN
    Vue Vue.js WCF WebLogic WebRTC WebStorm WhatsApp Wikipedia WinForms WooCommerce WordPress WPF
    WSDL XAML Xamarin XAMPP Xcode XML XPath XSD XSLT YAML YouTube Yii English German French Spanish
    Chinese Japanese Arabic Russian Monday Tuesday Wednesday Thursday Friday Saturday Sunday January
    February April June July September October November December"""
# These are ordinary words too, or commands, so the sentence or the tags must vouch for them.
_ALSO_WORDS = """Amazon Android Angular Bootstrap C Chrome Dart Docker Eclipse Electron Excel Flask
    Flutter Git Groovy Hibernate Hive Ionic Java Mac Mongoose Oracle Outlook Postman Prolog Python R
    Rails React Retrofit Ruby Rust Safari Spark Spring Swift Unity Windows"""
_OF_SEVERAL_WORDS = """Android Studio, Visual Studio, Visual Studio Code, Visual Basic, VS Code,
    SQL Server, Spring Boot, Spring Security, Spring Batch, React Native, Entity Framework,
    Internet Explorer, Google Maps, Google Sheets, Google Drive, Google Analytics, Google Play,
    Google Cloud, Google Chrome, Play Store, App Store, App Engine, Raspberry Pi, Ruby on Rails,
    Stack Overflow, Power BI, Active Directory, Windows Server, Sublime Text, Crystal Reports,
    Core Data, ASP.NET Core, .NET Core, .NET Framework, .NET, Web API, REST API, MS Access,
    MS Excel, MS Word, MS SQL, Jupyter Notebook, Xamarin Forms, AWS Lambda, IntelliJ IDEA, OS X"""
_MISWRITTEN = """nodejs:Node.js, node js:Node.js, vuejs:Vue.js, vue js:Vue.js, reactjs:ReactJS,
    angular js:AngularJS, java script:JavaScript, power shell:PowerShell, springboot:Spring Boot,
    stackoverflow:Stack Overflow, mongo db:MongoDB, net beans:NetBeans, j query:jQuery,
    elastic search:Elasticsearch, fire base:Firebase, git hub:GitHub, word press:WordPress,
    sqlserver:SQL Server, objective c:Objective-C, wifi:Wi-Fi, api's:APIs, url's:URLs"""
COMMANDS = """sudo npm npx yarn pip pip3 git docker docker-compose ng ionic cordova mvn gradle adb
    apt-get apt brew composer conda kubectl react-native flutter rails rake bundle gem dotnet cd ls
    chmod curl gcc g++ pod heroku gcloud aws php python python3 node java import""".split()


def _listed(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",")]


ALSO_WORDS = frozenset(_ALSO_WORDS.lower().split())
NAMES = {
    name.lower(): name
    for name in [*_UNMISTAKABLE.split(), *_ALSO_WORDS.split(), *_listed(_OF_SEVERAL_WORDS)]
} | dict(entry.split(":") for entry in _listed(_MISWRITTEN))
# Written these ways, a name is left alone.
ACCEPTED = frozenset("AJAX JIRA Nvidia UNIX WiFi NodeJS VueJS".split())


def is_name(text: str) -> bool:
    return len(text) > 1 and text.lower() in NAMES
